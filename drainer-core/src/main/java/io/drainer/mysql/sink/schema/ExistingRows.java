package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.mysql.server.SqlText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the ALTERs that give a table's rows values which are not logged, and which a second server would not arrive at. */
final class ExistingRows {
    private ExistingRows() {}

    /** What the statement does that cannot be repeated on the rows that are there, as a predicate. */
    static Optional<String> unrepeatable(DdlSession downstream, Entry.Sql sql, Ddl.ChangeTable change) {
        TableName table = change.table().value();
        Optional<String> function = Optional.ofNullable(change.clauses().unrepeatableDefault());
        Optional<TableClauses.Counter> counter =
                Optional.ofNullable(change.clauses().counter());
        if (!change.clauses().inventsValues() || !downstream.table(table).exists()) {
            return Optional.empty();
        }
        if (function.isPresent() && downstream.catalog().hasRows(table)) {
            return Optional.of("fills the existing rows from " + function.get() + "()");
        }
        return counter.isPresent()
                        && numbersByStorage(
                                downstream, sql, table, counter.get().formerly())
                ? Optional.of(
                        "gives the existing rows AUTO_INCREMENT numbers in the order that they happen to be stored in")
                : Optional.empty();
    }

    /** A column that is there already gets new numbers only in place of NULL and 0. */
    private static boolean numbersByStorage(
            DdlSession downstream, Entry.Sql sql, TableName table, @Nullable String column) {
        // Among other rows than the upstream's, the order of a key does not give the same numbers either.
        boolean orderMayDiffer = Note.OTHER_ROWS.of(sql).isPresent()
                ? downstream.catalog().hasRows(table)
                : !downstream.table(table).isStoredInKeyOrder()
                        && downstream.table(table).hasRow("LIMIT 1, 1");
        return orderMayDiffer
                && (column == null
                        || downstream
                                .table(table)
                                .hasRow("WHERE IFNULL(" + SqlText.quote(column) + ", 0) = 0 LIMIT 1"));
    }
}
