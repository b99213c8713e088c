package io.drainer.mysql.sink.rows;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Expressions;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Queries that tell of rows what the count of a statement does not. */
record RowChecks(Script script) {
    /** Well below what the server's parser and range optimizer take. */
    private static final int MAX_ROWS = 100;

    /** Requires that the rows are there, before a cascade may take them or set their references to NULL. */
    void requirePresent(Target table, List<WriteStep> steps) {
        List<Row> rows = Lists.transform(steps, WriteStep::before);
        require(table, rows, "SELECT ", "+", Script.Failure.COUNT, (sql, text, row) -> {
            List<TargetColumn> nulled = table.nulledByCascade.stream()
                    .filter(column -> row.get(column.place) == Value.NULL)
                    .toList();
            text.appendCondition(
                            sql.append("EXISTS(SELECT 1 FROM " + table.quotedName + " WHERE "), row, List.of(), nulled)
                    .append(')');
        });
    }

    /** Requires that the stored generated columns of rows that were just written hold the logged values. */
    void requireComputedAsLogged(Target table, List<WriteStep> steps) {
        if (!table.computed.compared().isEmpty()) {
            requireComputed(table, Lists.transform(steps, step -> WriteStep.overlay(step.before(), step.after())));
        }
    }

    void requireComputedAsLogged(Target table, Row before, Row after) {
        if (!table.computed.compared().isEmpty()) {
            requireComputed(table, List.of(WriteStep.overlay(before, after)));
        }
    }

    private void requireComputed(Target table, List<Row> written) {
        require(
                table,
                written.stream().filter(table::hasIdentity).toList(),
                "SELECT COUNT(*) FROM " + table.quotedName + " WHERE ",
                " OR ",
                Script.Failure.ALTERED,
                (sql, text, row) -> {
                    text.appendCondition(sql, row, List.of(), List.of());
                    table.computed.compared().forEach(column -> appendHolds(sql, text, column, row.get(column.place)));
                });
    }

    /** Appends one row's part of a query, which adds 1 to the result if the row is as it should be. */
    private interface Term {
        void append(SqlText sql, RowSql text, Row row);
    }

    private void require(
            Target table, List<Row> rows, String head, String separator, Script.Failure failure, Term term) {
        for (int start = 0, end = 0; start < rows.size(); start = end) {
            SqlText sql = SqlText.of(head);
            boolean alone = false;
            while (end < rows.size() && !alone && end - start < MAX_ROWS && sql.length() < script.statementBytes()) {
                Row row = rows.get(end);
                // The values of an oversized row are in variables, which the next such row would overwrite.
                alone = script.isOneByOne() || script.isOversized(row);
                term.append(
                        sql.append(end++ == start ? "" : separator), new RowSql(script, table, row, row, false), row);
            }
            script.expect(sql, end - start, table, rows.get(start), failure);
        }
    }

    /** Appends a condition that holds for this row if its stored generated columns are not as logged. */
    @CanIgnoreReturnValue
    static SqlText appendComputedOtherwise(SqlText sql, RowSql text, Row row) {
        Computed computed = text.table.computed;
        text.appendCondition(sql, row, List.of(), computed.dependent()).append(" AND (TRUE");
        for (TargetColumn column : computed.compared()) {
            appendHolds(sql, text, column, row.get(column.place));
        }
        return sql.append(") IS NOT TRUE");
    }

    /** A statement that takes more than its one row cannot be taken back in a table without rollback. */
    void requireSingleMatch(RowSql text, Row row) {
        Target table = text.table;
        if (!table.transactional && !table.hasIdentity(row) && !table.isWhole(row)) {
            SqlText matches =
                    text.appendWhere(SqlText.of("SELECT" + table.hint + " COUNT(*)>1 FROM " + table.quotedName), row);
            script.expect(matches, 0, table, row, Script.Failure.AMBIGUOUS);
        }
    }

    /** Counts the rows that hold what a change wrote. */
    ProvedWrite.Proof proof(RowSql text, List<TargetColumn> written, @Nullable Row before, Row after) {
        Target table = text.table;
        Set<TargetColumn> columns = new LinkedHashSet<>(table.identity.isEmpty() ? table.writable : table.identity);
        columns.addAll(written);
        columns.addAll(table.computed.compared());
        SqlText sql = SqlText.of("SELECT" + table.hint + " COUNT(*) FROM " + table.quotedName + " WHERE TRUE");
        boolean differs = before == null;
        for (TargetColumn column : columns) {
            Value old = before == null ? Value.ABSENT : before.get(column.place);
            Value value = after.has(column.place) ? after.get(column.place) : old;
            appendHolds(sql, text, column, value);
            differs |= isComparable(value) && !value.equals(old);
        }
        // Otherwise they are logged as the updating session would compute them, and not as they are indexed.
        if (before == null || table.computed.isMovedBy(before, after)) {
            table.computed.virtual().forEach(column -> appendHolds(sql, text, column, after.get(column.place)));
        }
        if (before != null) {
            requireUnloggedKept(sql, text, before, after);
        }
        return new ProvedWrite.Proof(sql, table.identity.isEmpty() && differs);
    }

    private static void appendHolds(SqlText sql, RowSql text, TargetColumn column, Value value) {
        // CSV rounds the numbers that it prints, as it did upstream.
        if (isComparable(value) && !(text.table.engine == Engine.CSV && value instanceof Value.Real)) {
            column.appendUnharmed(sql.append(" AND "), value, () -> text.appendValue(sql, column, value));
        }
    }

    private static boolean isComparable(Value value) {
        return value != Value.ABSENT && !(value instanceof Value.JsonPatch);
    }

    /** An update with a minimal image leaves generated columns alone. The downstream may compute them again all the same. */
    private void requireUnloggedKept(SqlText proof, RowSql text, Row before, Row after) {
        List<String> unlogged = text.table.computed.dependent().stream()
                .filter(column -> !after.has(column.place) && !before.has(column.place))
                .map(TargetColumn::inAnyZone)
                .toList();
        if (!unlogged.isEmpty()) {
            String values = "CAST(JSON_ARRAY(" + String.join(",", unlogged) + ") AS BINARY)";
            script.add(text.appendWhere(
                            SqlText.of("SET @kept=(SELECT " + values + " FROM " + text.table.quotedName), before)
                    .append(" LIMIT 1)"));
            proof.append(" AND " + values + "=@kept");
        }
    }

    /**
     * A query that gives 1 if the row's entries are where the session's settings would put them in {@link
     * Computed#indexes}, or the row is missing. Null if there are no such indexes.
     */
    @Nullable
    SqlText entriesFound(RowSql text, Row row) {
        Target table = text.table;
        if (table.computed.indexes().isEmpty() || !script.dialect.has(Trait.MYSQL_OPTIMIZER)) {
            return null;
        }
        SqlText find = text.appendWhere(new SqlText(), row);
        SqlText sql = SqlText.of("SELECT /*+ SET_VAR(optimizer_switch='use_invisible_indexes=on') */ TRUE");
        for (Expressions.Index index : table.computed.indexes()) {
            if (index.parts().stream().anyMatch(Expressions.Part::isArray)) {
                continue;
            }
            String name = SqlText.quote(index.name());
            SqlText fromRow = SqlText.of(" FROM " + table.quotedName + " IGNORE INDEX(" + name + ")")
                    .append(find);
            // An expression is looked up in its index only for =, and so not for NULL.
            sql.append(" AND (NOT EXISTS(SELECT 1")
                    .append(fromRow)
                    .append(index.parts().stream()
                            .filter(part -> part.column() == null)
                            .map(part -> " AND (" + part.sql() + ") IS NOT NULL")
                            .collect(joining()))
                    .append(") OR EXISTS(SELECT 1 FROM " + table.quotedName + " FORCE INDEX(" + name + ")")
                    .append(find);
            for (Expressions.Part part : index.parts()) {
                sql.append(" AND (" + part.sql() + (part.column() == null ? ")=" : ")<=>") + "(SELECT " + part.sql())
                        .append(fromRow)
                        .append(" LIMIT 1)");
            }
            sql.append("))");
        }
        return sql;
    }
}
