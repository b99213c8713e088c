package io.drainer.mysql.sink.rows;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Statements that cost the server less than the general ones, for a table whose key is one integer.
 *
 * <p>Keys that follow each other without a gap, as a large update or delete leaves them, form a range. The server walks that
 * once, where a list or a join makes it look up each row. The count still proves every row, because a range of n keys cannot
 * match n rows unless it matches each.
 *
 * <p>An update picks each row's values from lists, by the place of its key. A join would note the rows in a temporary table
 * and then look each up a second time, when a small buffer pool may have dropped its page again.
 */
record IntegerKeyStatements(Script script, Target table) {
    /** A shorter range saves less than its own statement costs. */
    private static final int MIN_ROWS = 32;
    /** MariaDB turns a list of a thousand keys into a subquery. */
    private static final int MAX_LISTED_ROWS = 500;
    /** The list of keys is repeated for each column. */
    private static final int MAX_LISTED_COLUMNS = 3;
    /** INTERVAL may compare as DOUBLE, which holds every integer below this. */
    private static final long EXACT_AS_DOUBLE = 1L << 53;

    /** ELT gives text, which an ENUM, a SET, a BIT or a YEAR would take for something other than the number. */
    private static final Set<ColumnType> EXACT_AS_TEXT = ImmutableSet.<ColumnType>builder()
            .addAll(ColumnMatcher.INTEGERS_BY_WIDTH)
            .add(ColumnType.DECIMAL, ColumnType.DATE, ColumnType.DATETIME, ColumnType.TIMESTAMP)
            .add(ColumnType.CHAR, ColumnType.VARCHAR, ColumnType.BLOB)
            .build();

    /** Rows in the order of their keys. */
    private record Sorted(List<Long> keys, List<WriteStep> steps) {
        int size() {
            return steps.size();
        }

        Sorted between(int from, int to) {
            return new Sorted(keys.subList(from, to), steps.subList(from, to));
        }
    }

    /** Deletes the rows that form ranges, and returns the others. */
    List<WriteStep> delete(List<WriteStep> steps, int countPerRow) {
        Optional<String> head = table.index.delete();
        return head.flatMap(present -> sort(steps))
                .map(rows -> takeRanges(rows, range -> add(SqlText.of(head.orElseThrow()), range, countPerRow)).steps)
                .orElse(steps);
    }

    /** Updates the rows that it can, and returns the others. */
    List<WriteStep> update(List<TargetColumn> columns, List<WriteStep> steps) {
        for (TargetColumn column : columns) {
            if (table.identity.contains(column) || !EXACT_AS_TEXT.contains(column.definition.type())) {
                return steps;
            }
        }
        return sort(steps).map(rows -> update(columns, rows)).orElse(steps);
    }

    private List<WriteStep> update(List<TargetColumn> columns, Sorted rows) {
        Sorted scattered = takeRanges(rows, range -> {
            for (int done = 0; done < range.size(); ) {
                done += updateRange(columns, range.between(done, range.size()));
            }
        });
        int count = scattered.size();
        if (count == 0
                || columns.size() > MAX_LISTED_COLUMNS
                || scattered.keys.get(0) <= -EXACT_AS_DOUBLE
                || scattered.keys.get(count - 1) >= EXACT_AS_DOUBLE) {
            return scattered.steps;
        }
        for (int done = 0; done < count; ) {
            done += updateListed(columns, scattered.between(done, Math.min(count, done + MAX_LISTED_ROWS)));
        }
        return List.of();
    }

    /** Returns how many of the first rows the statement had room for. */
    private int updateRange(List<TargetColumn> columns, Sorted range) {
        ValueLists values = valuesOf(columns, range.steps);
        String place = key().quotedName + "-(" + range.keys.get(0) + ")+1";
        add(picking(columns, values, SqlText.of(place)).append(" WHERE "), range.between(0, values.rows), 1);
        return values.rows;
    }

    /** The same for rows with gaps between them. INTERVAL finds a key's place by a binary search. */
    private int updateListed(List<TargetColumn> columns, Sorted rows) {
        ValueLists values = valuesOf(columns, rows.steps);
        SqlText keys = new SqlText().append(rows.keys.get(0));
        for (int row = 1; row < values.rows; row++) {
            keys.append(',').append(rows.keys.get(row));
        }
        SqlText place =
                SqlText.of("INTERVAL(" + key().quotedName + ",").append(keys).append(')');
        SqlText sql = picking(columns, values, place).append(table.index.where() + key().quotedName + " IN(");
        script.add(sql.append(keys).append(')'), 1, table, rows.steps.subList(0, values.rows));
        return values.rows;
    }

    /** For each column, the new values of so many rows, each after a comma. */
    private record ValueLists(List<SqlText> lists, int rows) {}

    private ValueLists valuesOf(List<TargetColumn> columns, List<WriteStep> steps) {
        List<SqlText> lists =
                Stream.generate(SqlText::new).limit(columns.size()).toList();
        int rows = 0;
        for (int length = 0; rows < steps.size() && length < script.statementBytes(); rows++) {
            length = 0;
            for (int index = 0; index < columns.size(); index++) {
                TargetColumn column = columns.get(index);
                SqlText list = lists.get(index).append(',');
                column.appendValue(list, steps.get(rows).after().get(column.place));
                length += list.length();
            }
        }
        return new ValueLists(lists, rows);
    }

    /** An update up to its WHERE. {@code place} gives a row's place in the lists, from 1. */
    private SqlText picking(List<TargetColumn> columns, ValueLists values, SqlText place) {
        SqlText sql = SqlText.of("UPDATE " + table.quotedName + table.index.force() + " SET ");
        for (int index = 0; index < columns.size(); index++) {
            sql.append((index == 0 ? "" : ",") + columns.get(index).quotedName + "=ELT(")
                    .append(place)
                    .append(values.lists.get(index))
                    .append(')');
        }
        return sql;
    }

    private void add(SqlText head, Sorted range, int countPerRow) {
        head.append(key().quotedName + " BETWEEN " + range.keys.get(0) + " AND " + range.keys.get(range.size() - 1));
        script.add(head, countPerRow, table, range.steps);
    }

    /** Has the ranges written, and returns the other rows. */
    private static Sorted takeRanges(Sorted rows, Consumer<Sorted> write) {
        Sorted others = new Sorted(new ArrayList<>(rows.size()), new ArrayList<>(rows.size()));
        int start = 0;
        for (int end = 1; end <= rows.size(); end++) {
            if (end < rows.size() && rows.keys.get(end) - 1 == rows.keys.get(end - 1)) {
                continue;
            }
            if (end - start >= MIN_ROWS) {
                write.accept(rows.between(start, end));
            } else {
                for (int row = start; row < end; row++) {
                    others.keys.add(rows.keys.get(row));
                    others.steps.add(rows.steps.get(row));
                }
            }
            start = end;
        }
        return others;
    }

    /**
     * Empty unless a long holds each key, and no key comes twice. Cascading deletes share a group whatever their keys are,
     * so one does if the insert between two of them was not logged.
     */
    private Optional<Sorted> sort(List<WriteStep> steps) {
        if (!hasIntegerKey()) {
            return Optional.empty();
        }
        long[] keys = new long[steps.size()];
        for (int row = 0; row < keys.length; row++) {
            Value value = steps.get(row).before().get(key().place);
            if (value instanceof Value.Signed signed) {
                keys[row] = signed.value();
            } else if (value instanceof Value.Unsigned unsigned && unsigned.bits() >= 0) {
                keys[row] = unsigned.bits();
            } else {
                return Optional.empty();
            }
        }
        long[] sorted = keys.clone();
        Arrays.sort(sorted);
        WriteStep[] inOrder = new WriteStep[keys.length];
        for (int row = 0; row < keys.length; row++) {
            int place = Arrays.binarySearch(sorted, keys[row]);
            if (inOrder[place] != null) {
                return Optional.empty();
            }
            inOrder[place] = steps.get(row);
        }
        return Optional.of(new Sorted(Longs.asList(sorted), List.of(inOrder)));
    }

    /** With other columns downstream, a value need not be of its column's type. Nor need a virtual key be the logged one. */
    private boolean hasIntegerKey() {
        return table.index.isForced()
                && !script.dialect.partialColumns()
                && table.identity.size() == 1
                && !key().definition.virtual()
                && ColumnMatcher.INTEGERS_BY_WIDTH.contains(key().definition.type());
    }

    private TargetColumn key() {
        return table.identity.get(0);
    }
}
