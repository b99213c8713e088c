package io.drainer.mysql.sink.rows;

import static java.util.Collections.emptyIterator;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Statements on many rows of one table. Rows are found by their key, and every row has the same columns. */
final class BulkStatements {
    /** Keeps an IN list within the memory that the range optimizer may use. */
    private static final int MAX_ROWS = 1000;

    private final Script script;
    private final Target table;
    private final boolean hasRowConstructors;
    /** How many the statement being built needs. */
    private int temporaryTables;

    BulkStatements(Script script, Target table) {
        this.script = script;
        this.table = table;
        this.hasRowConstructors = script.dialect.has(Trait.ROW_CONSTRUCTORS);
    }

    /** Appends one row's part of a statement. */
    private interface RowText {
        void append(SqlText sql, WriteStep step, boolean first);
    }

    private void emit(List<WriteStep> steps, int countPerRow, String head, String tail, RowText row) {
        for (int start = 0, end = 0; start < steps.size(); start = end) {
            SqlText sql = SqlText.of(head);
            temporaryTables = 0;
            while (end < steps.size() && (end == start || hasRoom(sql, end - start))) {
                row.append(sql, steps.get(end), end == start);
                end++;
            }
            script.add(sql.append(tail), countPerRow, table, steps.subList(start, end));
        }
    }

    private boolean hasRoom(SqlText sql, int rows) {
        return rows < MAX_ROWS
                && sql.length() < script.statementBytes()
                && temporaryTables < JsonSql.TEMPORARY_TABLES_PER_STATEMENT;
    }

    void insert(List<TargetColumn> columns, List<WriteStep> steps, boolean replace) {
        String head = (replace ? "REPLACE" : "INSERT") + table.into(columns);
        emit(steps, replace ? Script.ANY_COUNT : 1, head, "", (sql, step, first) -> {
            appendValues(sql.append(first ? "(" : ",("), columns, step.after(), emptyIterator(), false);
            sql.append(')');
        });
    }

    void delete(List<WriteStep> steps, int countPerRow) {
        // MariaDB would turn a long list into a subquery, and scan the table for that.
        String settings =
                script.dialect.has(Trait.TABLE_VALUES) ? "SET STATEMENT in_predicate_conversion_threshold=0 FOR " : "";
        String head = settings + table.deleteByKey();
        // TiDB has a fast path for a list of bare literals.
        boolean bare = !script.dialect.has(Trait.NULL_SAFE_LOOKUPS);
        emit(steps, countPerRow, head + " WHERE " + Target.names(table.identity) + "IN(", ")", (sql, step, first) -> {
            Row row = step.before();
            sql.append(first ? "(" : ",(").appendEach(table.identity, ",", column -> {
                Runnable literal = () -> column.appendValue(sql, row.get(column.place));
                if (bare) {
                    literal.run();
                } else {
                    column.conditions.appendComparable(sql, literal);
                }
            });
            sql.append(')');
        });
    }

    /**
     * Joins the table to its new values. An upsert would be shorter, but its count hides a missing row, and it can
     * overwrite another row through a unique key.
     */
    void update(List<TargetColumn> columns, List<WriteStep> steps) {
        List<TargetColumn> key = table.identity;
        List<String> aliases = IntStream.range(0, key.size() + columns.size())
                .mapToObj(index -> "c" + index)
                .toList();
        String join = join(columns, aliases.iterator());
        if (hasRowConstructors) {
            emit(steps, 1, "UPDATE(VALUES ", ")v(" + String.join(",", aliases) + ")" + join, (sql, step, first) -> {
                appendValues(sql.append(first ? "ROW(" : ",ROW("), key, step.before(), emptyIterator(), false);
                appendValues(sql.append(','), columns, step.after(), emptyIterator(), false);
                sql.append(')');
            });
        } else {
            emit(steps, 1, "UPDATE(", ")v" + join, (sql, step, first) -> {
                Iterator<String> names = first ? aliases.iterator() : emptyIterator();
                appendValues(sql.append(first ? "SELECT " : " UNION ALL SELECT "), key, step.before(), names, true);
                appendValues(sql.append(','), columns, step.after(), names, true);
            });
        }
    }

    /** What follows the derived table {@code v}, whose columns are those of the key and then those to set. */
    private String join(List<TargetColumn> columns, Iterator<String> aliases) {
        // Statistics lag behind a table that has just been filled. Taking it for tiny, the server would scan it for
        // every statement. Any other key than the primary may be invisible, and so cannot be forced.
        String hint = table.identityIsPrimary ? " FORCE INDEX(PRIMARY)" : "";
        SqlText sql = SqlText.of(" STRAIGHT_JOIN " + table.quotedName + " t" + hint + " ON ");
        sql.appendEach(table.identity, " AND ", column -> {
            sql.append("t." + column.quotedName + "=");
            column.conditions.appendComparable(sql, () -> sql.append(column.fromDerived("v." + aliases.next())));
        });
        sql.append(" SET ").appendEach(columns, ",", column -> {
            sql.append("t." + column.quotedName + "=" + column.fromDerived("v." + aliases.next()));
        });
        return sql.toString();
    }

    /** The values get the aliases, if there are any. */
    private void appendValues(
            SqlText sql, List<TargetColumn> columns, Row row, Iterator<String> aliases, boolean united) {
        for (int index = 0; index < columns.size(); index++) {
            if (index > 0) {
                sql.append(',');
            }
            TargetColumn column = columns.get(index);
            Value value = row.get(column.place);
            temporaryTables += column.appendValue(sql, value);
            if (united && value instanceof Value.Unsigned number && number.bits() < 0) {
                // In a UNION with a smaller integer, MySQL 5.7 would lower this one to the largest that has a sign.
                sql.append(".0");
            }
            if (aliases.hasNext()) {
                sql.append(" AS " + aliases.next());
            }
        }
    }
}
