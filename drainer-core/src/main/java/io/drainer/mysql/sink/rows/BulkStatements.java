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
        table.index
                .delete()
                .ifPresentOrElse(
                        head -> deleteListed(head, steps, countPerRow), () -> deleteJoined(steps, countPerRow));
    }

    private void deleteListed(String delete, List<WriteStep> steps, int countPerRow) {
        // MariaDB would turn a long list into a subquery, and scan the table for that.
        String settings =
                script.dialect.has(Trait.TABLE_VALUES) ? "SET STATEMENT in_predicate_conversion_threshold=0 FOR " : "";
        String head = settings + delete + Target.names(table.identity) + "IN(";
        // TiDB has a fast path for a list of bare literals.
        boolean bare = !script.dialect.has(Trait.NULL_SAFE_LOOKUPS);
        emit(steps, countPerRow, head, ")", (sql, step, first) -> {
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

    /** The table gets no alias, which a DELETE would look for in the session's database, and there is none. */
    private void deleteJoined(List<WriteStep> steps, int countPerRow) {
        String values = table.name.table().equalsIgnoreCase("v") ? "w" : "v";
        String join = " STRAIGHT_JOIN " + table.quotedName + table.index.force() + on(table.quotedName, values);
        emitJoined("DELETE " + table.quotedName + " FROM", values, join, List.of(), steps, countPerRow);
    }

    /**
     * Joins the table to its new values. An upsert would be shorter, but its count hides a missing row, and it can
     * overwrite another row through a unique key.
     */
    void update(List<TargetColumn> columns, List<WriteStep> steps) {
        SqlText join = SqlText.of(" STRAIGHT_JOIN " + table.quotedName + " t" + table.index.force() + on("t", "v"));
        Iterator<String> aliases =
                aliases(table.identity.size(), columns.size()).iterator();
        join.append(" SET ").appendEach(columns, ",", column -> {
            join.append("t." + column.quotedName + "=" + column.fromDerived("v." + aliases.next()));
        });
        emitJoined("UPDATE", "v", join.toString(), columns, steps, 1);
    }

    /** Between the head and the join stands a derived table, whose columns are those of the key and then those to set. */
    private void emitJoined(
            String head,
            String values,
            String join,
            List<TargetColumn> columns,
            List<WriteStep> steps,
            int countPerRow) {
        List<String> aliases = aliases(0, table.identity.size() + columns.size());
        boolean united = !hasRowConstructors;
        String tail = ")" + values + (united ? "" : "(" + String.join(",", aliases) + ")") + join;
        emit(steps, countPerRow, head + (united ? "(" : "(VALUES "), tail, (sql, step, first) -> {
            Iterator<String> names = united && first ? aliases.iterator() : emptyIterator();
            sql.append(first ? "" : united ? " UNION ALL " : ",").append(united ? "SELECT " : "ROW(");
            appendValues(sql, table.identity, step.before(), names, united);
            if (!columns.isEmpty()) {
                appendValues(sql.append(','), columns, step.after(), names, united);
            }
            sql.append(united ? "" : ")");
        });
    }

    private static List<String> aliases(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(index -> "c" + index)
                .toList();
    }

    /** The condition that joins the table to the derived one by its key. */
    private String on(String target, String values) {
        Iterator<String> aliases = aliases(0, table.identity.size()).iterator();
        SqlText sql = SqlText.of(" ON ");
        sql.appendEach(table.identity, " AND ", column -> {
            sql.append(target + "." + column.quotedName + "=");
            column.conditions.appendComparable(
                    sql, () -> sql.append(column.fromDerived(values + "." + aliases.next())));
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
