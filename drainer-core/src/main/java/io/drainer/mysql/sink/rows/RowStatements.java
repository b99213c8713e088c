package io.drainer.mysql.sink.rows;

import static java.util.stream.Collectors.joining;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Statements on one row, for whatever cannot share one. They still share a round trip, unless the row is sent alone anyway:
 * then it gets a second chance as a {@link ProvedWrite}.
 */
record RowStatements(Script script, RowChecks checks) {

    /** Whether the row must be read back, or holds a value that no statement of several rows can write. */
    boolean needsOwnStatement(Target table, Row row) {
        if (sendsAlone(table)) {
            return true;
        }
        for (TargetColumn column : table.writable) {
            Value value = row.get(column.place);
            if (value instanceof Value.JsonPatch || column.needsLenientMode(value)) {
                return true;
            }
        }
        return script.isOversized(row);
    }

    private boolean sendsAlone(Target table) {
        return script.isOneByOne() || table.settings.needProof();
    }

    void insert(Target table, List<TargetColumn> columns, Row row, boolean replace) {
        if (replace && !table.computed.indexes().isEmpty() && table.hasIdentity(row)) {
            // The row that is overwritten may need other settings to leave its indexes than this one to enter them.
            delete(table, row, Script.ANY_COUNT, List.of());
        }
        boolean lenient = needsLenientMode(columns, row);
        boolean proved = isProved(table, lenient);
        RowSql text = new RowSql(script, table, row, row, proved);
        SqlText rest = SqlText.of(BulkStatements.into(table, columns) + "(");
        for (int index = 0; index < columns.size(); index++) {
            TargetColumn column = columns.get(index);
            text.appendValue(rest.append(index == 0 ? "" : ","), column, row.get(column.place));
        }
        rest.append(')');
        int count = replace ? Script.ANY_COUNT : 1;
        if (replace && table.engine == Engine.ARCHIVE && !table.identity.isEmpty()) {
            // Its rows cannot be overwritten, so one that is there already has to be this one.
            script.add(SqlText.of("INSERT IGNORE").append(rest), count, table, row);
            script.expect(checks.proof(text, columns, null, row).query(), 1, table, row, Script.Failure.ALTERED);
        } else {
            // A REPLACE under the wrong settings would delete a row that this one does not collide with upstream.
            String verb = replace && !table.computed.hasUniqueIndex() ? "REPLACE" : "INSERT";
            SqlText statement = SqlText.of(verb).append(rest);
            if (proved) {
                ProvedWrite.Statements forms = new ProvedWrite.Statements(
                        statement, ignoring(table, "INSERT", rest), recomputing(text, columns, row, row));
                script.add(
                        new ProvedWrite(
                                table, List.of(row), forms, lenient, null, checks.proof(text, columns, null, row)),
                        count,
                        row);
            } else {
                script.add(statement, count, table, row);
                checks.requireComputedAsLogged(table, row, row);
            }
        }
        text.unstage();
    }

    void update(Target table, List<TargetColumn> columns, WriteStep step) {
        Row before = step.before();
        Row after = step.after();
        boolean lenient = needsLenientMode(columns, after);
        boolean proved = isProved(table, lenient);
        RowSql text = new RowSql(script, table, before, after, proved);
        checks.requireSingleMatch(text, before);
        SqlText rest = SqlText.of(" ").append(table.quotedName).append(" SET ");
        for (int index = 0; index < columns.size(); index++) {
            TargetColumn column = columns.get(index);
            rest.append(index == 0 ? "" : ",").append(column.quotedName).append('=');
            if (after.has(column.place)) {
                text.appendValue(rest, column, after.get(column.place));
            } else {
                rest.append(column.quotedName);
            }
        }
        text.appendChoice(rest, before, List.of());
        SqlText statement = SqlText.of("UPDATE").append(table.hint).append(rest);
        if (proved) {
            ProvedWrite.Statements forms = new ProvedWrite.Statements(
                    statement, ignoring(table, "UPDATE" + table.hint, rest), recomputing(text, columns, before, after));
            SqlText precondition = table.computed.isMovedBy(before, after) ? checks.entriesFound(text, before) : null;
            script.add(
                    new ProvedWrite(
                            table,
                            List.of(after, before),
                            forms,
                            lenient,
                            precondition,
                            checks.proof(text, columns, before, after)),
                    1,
                    before);
        } else {
            script.add(statement, 1, table, before);
            checks.requireComputedAsLogged(table, before, after);
        }
        text.unstage();
    }

    /** {@code orNull} are the columns that a cascade may have set to NULL since the image was taken. */
    void delete(Target table, Row row, int count, List<TargetColumn> orNull) {
        boolean proved = table.computed.readsSession();
        RowSql text = new RowSql(script, table, row, row, proved);
        checks.requireSingleMatch(text, row);
        SqlText statement = text.appendChoice(
                SqlText.of("DELETE").append(table.hint).append(" FROM " + table.quotedName), row, orNull);
        if (proved) {
            ProvedWrite.Statements forms = new ProvedWrite.Statements(statement, null, null);
            script.add(
                    new ProvedWrite(table, List.of(row), forms, false, checks.entriesFound(text, row), null),
                    count,
                    row);
        } else {
            script.add(statement, count, table, row);
        }
        text.unstage();
    }

    private boolean isProved(Target table, boolean lenient) {
        return !script.dialect.partialColumns() && (lenient || sendsAlone(table));
    }

    private static boolean needsLenientMode(List<TargetColumn> written, Row row) {
        for (TargetColumn column : written) {
            if (column.needsLenientMode(row.get(column.place))) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable SqlText ignoring(Target table, String verb, SqlText rest) {
        return table.computed.hasExpressions() ? SqlText.of(verb + " IGNORE").append(rest) : null;
    }

    /** Sets the written columns to what they hold. Without a key that takes all rows that hold the same, but the right ones. */
    private static @Nullable SqlText recomputing(RowSql text, List<TargetColumn> written, Row before, Row after) {
        Target table = text.table;
        Row row = WriteStep.overlay(before, after);
        if (table.transactional
                || table.computed.compared().isEmpty()
                || written.isEmpty()
                || !(table.hasIdentity(row) || table.isWhole(row))) {
            return null;
        }
        SqlText sql = SqlText.of(written.stream()
                .map(column -> column.quotedName + "=" + column.quotedName)
                .collect(joining(",", "UPDATE" + table.hint + " " + table.quotedName + " SET ", " WHERE ")));
        return RowChecks.appendComputedOtherwise(sql, text, row);
    }
}
