package io.drainer.mysql.sink.rows;

import com.google.common.collect.ImmutableSet;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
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

    /** Deletes the rows that form ranges, and returns the others. */
    List<WriteStep> delete(List<WriteStep> steps, int countPerRow) {
        return table.index
                .delete()
                .map(head -> takeRanges(steps, range -> add(SqlText.of(head), range, countPerRow)))
                .orElse(steps);
    }

    /** Updates the rows that it can, and returns the others. */
    List<WriteStep> update(List<TargetColumn> columns, List<WriteStep> steps) {
        for (TargetColumn column : columns) {
            if (table.identity.contains(column) || !EXACT_AS_TEXT.contains(column.definition.type())) {
                return steps;
            }
        }
        List<WriteStep> scattered = takeRanges(steps, range -> {
            for (int done = 0; done < range.size(); ) {
                done += updateRange(columns, range.subList(done, range.size()));
            }
        });
        if (!hasIntegerKey()
                || columns.size() > MAX_LISTED_COLUMNS
                || !scattered.stream().allMatch(this::isListable)) {
            return scattered;
        }
        List<WriteStep> sorted = new ArrayList<>(scattered);
        sorted.sort(Comparator.comparingLong(step -> keyOf(step).orElseThrow()));
        for (int done = 0; done < sorted.size(); ) {
            done += updateListed(columns, sorted.subList(done, Math.min(sorted.size(), done + MAX_LISTED_ROWS)));
        }
        return List.of();
    }

    private boolean isListable(WriteStep step) {
        long key = keyOf(step).orElse(Long.MAX_VALUE);
        return -EXACT_AS_DOUBLE < key && key < EXACT_AS_DOUBLE;
    }

    /** Returns how many of the first rows the statement had room for. */
    private int updateRange(List<TargetColumn> columns, List<WriteStep> range) {
        ValueLists values = valuesOf(columns, range);
        String place = key().quotedName + "-(" + keyOf(range.get(0)).orElseThrow() + ")+1";
        add(picking(columns, values, SqlText.of(place)).append(" WHERE "), range.subList(0, values.rows), 1);
        return values.rows;
    }

    /** The same for rows in the order of their keys, in which INTERVAL finds a key's place by halving. */
    private int updateListed(List<TargetColumn> columns, List<WriteStep> sorted) {
        ValueLists values = valuesOf(columns, sorted);
        List<WriteStep> rows = sorted.subList(0, values.rows);
        SqlText keys = new SqlText();
        keys.appendEach(rows, ",", step -> keys.append(keyOf(step).orElseThrow()));
        SqlText place =
                SqlText.of("INTERVAL(" + key().quotedName + ",").append(keys).append(')');
        SqlText sql = picking(columns, values, place).append(table.index.where() + key().quotedName + " IN(");
        script.add(sql.append(keys).append(')'), 1, table, rows);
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

    private void add(SqlText head, List<WriteStep> range, int countPerRow) {
        long first = keyOf(range.get(0)).orElseThrow();
        head.append(key().quotedName + " BETWEEN " + first + " AND " + (first + range.size() - 1));
        script.add(head, countPerRow, table, range);
    }

    private List<WriteStep> takeRanges(List<WriteStep> steps, Consumer<List<WriteStep>> write) {
        if (steps.size() < MIN_ROWS || !hasIntegerKey()) {
            return steps;
        }

        List<WriteStep> others = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= steps.size(); end++) {
            if (end == steps.size() || !follows(keyOf(steps.get(end)), keyOf(steps.get(end - 1)))) {
                if (end - start >= MIN_ROWS) {
                    write.accept(steps.subList(start, end));
                } else {
                    others.addAll(steps.subList(start, end));
                }
                start = end;
            }
        }
        return others;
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

    private static boolean follows(OptionalLong next, OptionalLong previous) {
        return next.isPresent()
                && previous.isPresent()
                && previous.getAsLong() != Long.MAX_VALUE
                && previous.getAsLong() + 1 == next.getAsLong();
    }

    /** Empty for an unsigned key that a long cannot hold. */
    private OptionalLong keyOf(WriteStep step) {
        Value value = step.before().get(key().place);
        if (value instanceof Value.Signed signed) {
            return OptionalLong.of(signed.value());
        }
        return value instanceof Value.Unsigned unsigned && unsigned.bits() >= 0
                ? OptionalLong.of(unsigned.bits())
                : OptionalLong.empty();
    }
}
