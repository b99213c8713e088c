package io.drainer.mysql.sink.rows;

import static java.util.stream.Collectors.joining;

import io.drainer.model.Row;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.List;
import java.util.stream.IntStream;

/** Statements on many rows of one table. Rows are found by their key, and every row has the same columns. */
final class BulkStatements {
    /** Keeps an IN list within the memory that the range optimizer may use. */
    private static final int MAX_ROWS = 1000;

    private final Script script;
    /** How many the statement being built needs. */
    private int temporaryTables;

    BulkStatements(Script script) {
        this.script = script;
    }

    /** Appends one row's part of a statement. */
    private interface RowText {
        void append(SqlText sql, WriteStep step, boolean first);
    }

    private void emit(Target table, List<WriteStep> steps, String head, RowText row, String tail, int countPerRow) {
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

    void insert(Target table, List<TargetColumn> columns, List<WriteStep> steps, boolean replace) {
        emit(
                table,
                steps,
                (replace ? "REPLACE" : "INSERT") + into(table, columns),
                (sql, step, first) -> {
                    sql.append(first ? "(" : ",(");
                    appendValues(sql, columns, step.after());
                    sql.append(')');
                },
                "",
                replace ? Script.ANY_COUNT : 1);
    }

    static String into(Target table, List<TargetColumn> columns) {
        return " INTO " + table.quotedName + names(columns) + "VALUES";
    }

    void delete(Target table, List<WriteStep> steps, int countPerRow) {
        List<TargetColumn> key = table.identity;
        emit(
                table,
                steps,
                (script.dialect.has(Trait.ROW_CONSTRUCTORS) && table.identityIsPrimary
                                ? "DELETE /*+ INDEX(t PRIMARY) */ FROM " + table.quotedName + " t"
                                : "DELETE FROM " + table.quotedName)
                        + " WHERE " + names(key) + "IN(",
                (sql, step, first) -> {
                    sql.append(first ? "(" : ",(");
                    for (int part = 0; part < key.size(); part++) {
                        TargetColumn column = key.get(part);
                        sql.append(part == 0 ? "" : ",");
                        column.appendComparable(
                                sql, () -> column.appendValue(sql, step.before().get(column.place)));
                    }
                    sql.append(')');
                },
                ")",
                countPerRow);
    }

    /**
     * Joins the table to its new values. An upsert would be shorter, but its count hides a missing row, and it can
     * overwrite another row through a unique key.
     */
    void update(Target table, List<TargetColumn> columns, List<WriteStep> steps) {
        List<TargetColumn> key = table.identity;
        List<String> aliases = IntStream.range(0, key.size() + columns.size())
                .mapToObj(index -> "c" + index)
                .toList();
        SqlText tail =
                SqlText.of(script.dialect.has(Trait.ROW_CONSTRUCTORS) ? ")v(" + String.join(",", aliases) + ")" : ")v");
        tail.append(" STRAIGHT_JOIN ")
                .append(table.quotedName)
                .append(" t")
                .append(forceKey(table))
                .append(" ON ");
        for (int part = 0; part < key.size(); part++) {
            TargetColumn column = key.get(part);
            String reference = column.fromDerived("v." + aliases.get(part));
            tail.append(part == 0 ? "t." : " AND t.").append(column.quotedName).append('=');
            column.appendComparable(tail, () -> tail.append(reference));
        }
        for (int index = 0; index < columns.size(); index++) {
            TargetColumn column = columns.get(index);
            tail.append(index == 0 ? " SET t." : ",t.")
                    .append(column.quotedName)
                    .append('=')
                    .append(column.fromDerived("v." + aliases.get(key.size() + index)));
        }
        emit(
                table,
                steps,
                script.dialect.has(Trait.ROW_CONSTRUCTORS) ? "UPDATE(VALUES " : "UPDATE(",
                (sql, step, first) -> {
                    if (script.dialect.has(Trait.ROW_CONSTRUCTORS)) {
                        sql.append(first ? "ROW(" : ",ROW(");
                        appendValues(sql, key, step.before());
                        appendValues(sql.append(','), columns, step.after());
                        sql.append(')');
                    } else {
                        sql.append(first ? "SELECT " : " UNION ALL SELECT ");
                        for (int index = 0; index < aliases.size(); index++) {
                            TargetColumn column = index < key.size() ? key.get(index) : columns.get(index - key.size());
                            temporaryTables += column.appendValue(
                                    sql.append(index == 0 ? "" : ","),
                                    (index < key.size() ? step.before() : step.after()).get(column.place));
                            sql.append(first ? " AS " + aliases.get(index) : "");
                        }
                    }
                },
                tail.toString(),
                1);
    }

    private void appendValues(SqlText sql, List<TargetColumn> columns, Row row) {
        for (int index = 0; index < columns.size(); index++) {
            if (index > 0) {
                sql.append(',');
            }
            TargetColumn column = columns.get(index);
            temporaryTables += column.appendValue(sql, row.get(column.place));
        }
    }

    /** Statistics lag behind a table that has just been filled. Taking it for tiny, the server would scan it for every statement. Any other key may be invisible, and so cannot be forced. */
    private static String forceKey(Target table) {
        return table.identityIsPrimary ? " FORCE INDEX(PRIMARY)" : "";
    }

    private static String names(List<TargetColumn> columns) {
        return columns.stream().map(column -> column.quotedName).collect(joining(",", "(", ")"));
    }
}
