package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Row;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.SqlFailure;
import org.jspecify.annotations.Nullable;

/**
 * What one statement of a {@link Script} is for, and the stop that tells the user if it goes otherwise.
 *
 * @param count the number of rows that it must match, or {@link Script#ANY_COUNT}
 * @param row the image of its row, where it has only one and is sent alone
 */
record Expectation(
        int count, @Nullable Target table, @Nullable Row row, Script.Failure failure) {
    /** For a statement that changes the session only. */
    static final Expectation NONE = new Expectation(Script.ANY_COUNT, null, null, Script.Failure.COUNT);

    DrainerException unmetBy(long found) {
        return switch (failure) {
            case COUNT -> found < count ? missing() : duplicate("is there already");
            case ALTERED -> altered();
            case AMBIGUOUS -> ambiguous();
            case UNNOTICED -> UnnoticedChanges.refusal(describe());
        };
    }

    DrainerException rejected(String server, SqlFailure refusal) {
        if (refusal.error() == ServerError.DUPLICATE_KEY) {
            return duplicate("collides with one that is there (" + refusal.describe() + ")");
        }
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                "%s refused %s: %s".formatted(server, describe(), refusal.describe()),
                remedy(refusal.error()),
                refusal.cause());
    }

    private String remedy(ServerError error) {
        if (error == ServerError.UNFIT_FOR_GROUP) {
            return "Group Replication takes rows only in an InnoDB table with a primary key; 'drainer check' says how to mend this one";
        }
        boolean mayBeTooDeep = error == ServerError.CHECK_VIOLATED
                && requireNonNull(table).writable.stream().anyMatch(TargetColumn::holdsPrintedJson);
        return "make the downstream table accept what the upstream's does, and start again"
                + (mayBeTooDeep
                        ? "; for a document that is nested 32 deep or more, make its JSON column LONGTEXT CHARACTER SET utf8mb4"
                        : "");
    }

    DrainerException altered() {
        Computed computed = requireNonNull(table).computed;
        boolean reordered =
                row != null && table.writable.stream().anyMatch(column -> column.mayReorder(row.get(column.place)));
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "the downstream stores %s with other values than the upstream did".formatted(describe()),
                reordered
                        ? "MariaDB takes one of its UUIDs for one that it has reordered; mend the value upstream, and use 'drainer recopy' for the table"
                        : "give the table the upstream's definition; or, if a generated column depends on the session, "
                                + (computed.indexes().isEmpty() ? "make it a plain column" : "drop the indexes on it")
                                + " downstream; then start again");
    }

    private DrainerException ambiguous() {
        return new DrainerException(
                ErrorCode.ROW_DUPLICATE,
                "downstream, %s is there more than once, and the upstream has logged too little of it to tell which is meant"
                        .formatted(describe()),
                "use 'drainer recopy' for the table, or for its members if it is a MERGE table; and set binlog_row_image = FULL upstream");
    }

    private DrainerException missing() {
        return new DrainerException(
                ErrorCode.ROW_MISSING,
                describe() + " is missing downstream",
                "put the row back, or set safe-mode = true to overwrite; then start again");
    }

    private DrainerException duplicate(String how) {
        return new DrainerException(
                ErrorCode.ROW_DUPLICATE,
                "downstream, " + describe() + " " + how,
                requireNonNull(table).computed.hasUniqueIndex()
                        ? "delete the extra row; or, if there is none, drop the unique key on a computed value downstream; then start again"
                        : "delete the extra row, or set safe-mode = true to overwrite; then start again");
    }

    private String describe() {
        Target target = requireNonNull(table);
        return (row == null ? "a row" : "the row " + target.describe(row)) + " of " + target.name;
    }
}
