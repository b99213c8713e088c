package io.drainer.mysql.sink.rows;

import static io.drainer.mysql.sink.rows.TargetColumn.select;

import com.google.common.collect.Lists;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queries that tell of rows what the count of a statement does not. */
record RowChecks(Script script, Target table) {
    /** Well below what the server's parser and range optimizer take. */
    private static final int MAX_ROWS = 100;

    /** Requires that the rows are there, before a cascade may take them or set their references to NULL. */
    void requirePresent(List<WriteStep> steps) {
        require(Lists.transform(steps, WriteStep::before), "SELECT ", "+", Script.Failure.COUNT, (sql, text, row) -> {
            List<TargetColumn> nulled = select(table.nulledByCascade, column -> row.get(column.place) == Value.NULL);
            sql.append("EXISTS(SELECT 1" + (table.hasIdentity(row) ? fromByKey() : from()));
            text.appendCondition(sql, row, List.of(), nulled).append(')');
        });
    }

    /** Requires that the stored generated columns of rows that were just written hold the logged values. */
    void requireComputedAsLogged(List<WriteStep> steps) {
        if (!table.computed.compared().isEmpty()) {
            requireComputed(steps.stream().map(step -> WriteStep.overlay(step.before(), step.after())));
        }
    }

    void requireComputedAsLogged(Row before, Row after) {
        if (!table.computed.compared().isEmpty()) {
            requireComputed(Stream.of(WriteStep.overlay(before, after)));
        }
    }

    private void requireComputed(Stream<Row> written) {
        String head = "SELECT COUNT(*)" + fromByKey();
        require(written.filter(table::hasIdentity).toList(), head, " OR ", Script.Failure.ALTERED, (sql, text, row) -> {
            text.appendCondition(sql, row, List.of(), List.of());
            appendHolds(sql, text, table.computed.compared(), row);
        });
    }

    private String from() {
        return " FROM " + table.quotedName + " WHERE ";
    }

    /** See {@link KeyIndex} on why rows that are sent one by one do without it. */
    private String fromByKey() {
        return script.oneByOne ? from() : " FROM " + table.quotedName + table.index.force() + table.index.where();
    }

    /** Appends one row's part of a query, which adds 1 to the result if the row is as it should be. */
    private interface Term {
        void append(SqlText sql, RowSql text, Row row);
    }

    private void require(List<Row> rows, String head, String separator, Script.Failure failure, Term term) {
        for (int start = 0, end = 0; start < rows.size(); start = end) {
            SqlText sql = SqlText.of(head);
            boolean alone = false;
            while (end < rows.size() && !alone && end - start < MAX_ROWS && sql.length() < script.statementBytes()) {
                Row row = rows.get(end);
                // The values of an oversized row are in variables, which the next such row would overwrite.
                alone = script.oneByOne || script.isOversized(row);
                sql.append(end++ == start ? "" : separator);
                term.append(sql, new RowSql(script, table, row, row, false), row);
            }
            script.expect(sql, end - start, table, rows.get(start), failure);
        }
    }

    /**
     * Makes a server that cannot take a write back compute a written row's columns again, by setting the written ones to what they hold.
     * Without a key that takes all rows that hold the same, but the right ones. Null if it is of no use.
     */
    @Nullable
    SqlText recomputing(RowSql text, List<TargetColumn> written, Row row) {
        if ((table.transactional && script.dialect.alwaysSaves())
                || table.computed.compared().isEmpty()
                || written.isEmpty()
                || !(table.hasIdentity(row) || table.isWhole(row))) {
            return null;
        }
        SqlText sql = SqlText.of("UPDATE" + table.hint + " " + table.quotedName + " SET ");
        sql.appendEach(written, ",", column -> sql.append(column.quotedName + "=" + column.quotedName));
        text.appendCondition(sql.append(" WHERE "), row, List.of(), table.computed.dependent());
        appendHolds(sql.append(" AND (TRUE"), text, table.computed.compared(), row);
        return sql.append(") IS NOT TRUE");
    }

    /** A statement that takes more than its one row cannot be taken back in a table without rollback. */
    void requireSingleMatch(RowSql text, Row row) {

        if (!table.transactional && !table.hasIdentity(row) && !table.isWhole(row)) {
            SqlText matches = SqlText.of("SELECT" + table.hint + " COUNT(*)>1 FROM " + table.quotedName);
            script.expect(text.appendWhere(matches, row), 0, table, row, Script.Failure.AMBIGUOUS);
        }
    }

    /** Counts the rows that hold what a change wrote. */
    ProvedWrite.Proof proof(RowSql text, List<TargetColumn> written, @Nullable Row before, Row after) {

        Set<TargetColumn> columns = new LinkedHashSet<>(table.identity.isEmpty() ? table.writable : table.identity);
        columns.addAll(written);
        columns.addAll(table.computed.compared());
        SqlText sql = SqlText.of("TRUE");
        boolean differs = before == null;
        for (TargetColumn column : columns) {
            Value old = before == null ? Value.ABSENT : before.get(column.place);
            Value value = after.has(column.place) ? after.get(column.place) : old;
            appendHolds(sql, text, column, value);
            differs |= isComparable(value) && !value.equals(old);
        }
        // Otherwise they are logged as the updating session would compute them, and not as they are indexed.
        if (before == null || table.computed.isMovedBy(before, after)) {
            appendHolds(sql, text, table.computed.virtual(), after);
        }
        if (before != null && !table.computed.isUntoldBy(before, after)) {
            requireUnloggedKept(sql, text, before, after);
        }
        SqlText query = SqlText.of("SELECT" + table.hint + " COUNT(*) FROM " + table.quotedName + " WHERE ");
        return new ProvedWrite.Proof(
                table.appendSearch(query, () -> query.append(sql)), table.identity.isEmpty() && differs);
    }

    private void appendHolds(SqlText sql, RowSql text, List<TargetColumn> columns, Row row) {
        columns.forEach(column -> appendHolds(sql, text, column, row.get(column.place)));
    }

    private void appendHolds(SqlText sql, RowSql text, TargetColumn column, Value value) {
        // CSV rounds the numbers that it prints, as it did upstream.
        if (isComparable(value) && !(table.engine == Engine.CSV && value instanceof Value.Real)) {
            column.conditions.appendUnharmed(sql.append(" AND "), value, () -> text.appendValue(sql, column, value));
        }
    }

    private static boolean isComparable(Value value) {
        return value != Value.ABSENT && !(value instanceof Value.JsonPatch);
    }

    /** An update with a minimal image leaves generated columns alone. The downstream may compute them again all the same. */
    private void requireUnloggedKept(SqlText proof, RowSql text, Row before, Row after) {
        List<String> unlogged = table.computed.dependent().stream()
                .filter(column -> !after.has(column.place) && !before.has(column.place))
                .map(TargetColumn::inAnyZone)
                .toList();
        if (!unlogged.isEmpty()) {
            String values = "CAST(JSON_ARRAY(" + String.join(",", unlogged) + ") AS BINARY)";
            SqlText keep = SqlText.of("SET @kept=(SELECT " + values + " FROM " + table.quotedName);
            script.add(text.appendWhere(keep, before).append(" LIMIT 1)"));
            proof.append(" AND " + values + "=@kept");
        }
    }

    /**
     * A query that gives 1 if the row's entries are where the session's settings would put them in {@link
     * Computed#indexes}, or the row is missing. Null if there are no such indexes.
     */
    @Nullable
    SqlText entriesFound(RowSql text, Row row) {

        if (table.computed.indexes().isEmpty() || !script.dialect.has(Trait.MYSQL_OPTIMIZER)) {
            return null;
        }
        SqlText find = text.appendWhere(new SqlText(), row);
        SqlText sql = SqlText.of("SELECT /*+ SET_VAR(optimizer_switch='use_invisible_indexes=on') */ TRUE");
        for (Expressions.Index index : table.computed.indexes()) {
            // MariaDB has no switch that lets a query use an index that it ignores.
            boolean unusable = !index.visible() && !script.dialect.has(Trait.INVISIBLE_INDEXES);
            if (unusable || index.parts().stream().anyMatch(Expressions.Part::isArray)) {
                continue;
            }
            String name = SqlText.quote(index.name());
            SqlText fromRow = SqlText.of(" FROM " + table.quotedName + " IGNORE INDEX(" + name + ")")
                    .append(find);
            sql.append(" AND (NOT EXISTS(SELECT 1").append(fromRow);
            // An expression is looked up in its index only for =, and so not for NULL.
            index.parts().stream()
                    .filter(part -> part.column() == null)
                    .forEach(part -> sql.append(" AND (" + part.sql() + ") IS NOT NULL"));
            sql.append(") OR EXISTS(SELECT 1 FROM " + table.quotedName + " FORCE INDEX(" + name + ")")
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
