package io.drainer.mysql.sink.rows;

import com.google.common.collect.ImmutableSet;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Statements on rows whose integer keys follow each other without a gap, as a large update or delete leaves them. The
 * server walks such a range once, where a list or a join makes it look up each row. The count still proves every row,
 * because a range of n keys cannot match n rows unless it matches each.
 */
record RangeStatements(Script script, Target table) {
    /** A shorter range saves less than its own statement costs. */
    private static final int MIN_ROWS = 32;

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

    /** Updates the rows that form ranges, and returns the others. */
    List<WriteStep> update(List<TargetColumn> columns, List<WriteStep> steps) {
        for (TargetColumn column : columns) {
            if (table.identity.contains(column) || !EXACT_AS_TEXT.contains(column.definition.type())) {
                return steps;
            }
        }
        return takeRanges(steps, range -> {
            for (int done = 0; done < range.size(); ) {
                done += updateFirst(columns, range.subList(done, range.size()));
            }
        });
    }

    /** Picks each row's values from a list, by its place in the range. Returns how many rows the statement had room for. */
    private int updateFirst(List<TargetColumn> columns, List<WriteStep> range) {
        List<SqlText> lists =
                Stream.generate(SqlText::new).limit(columns.size()).toList();
        int rows = 0;
        for (int length = 0; rows < range.size() && length < script.statementBytes(); rows++) {
            length = 0;
            for (int index = 0; index < columns.size(); index++) {
                TargetColumn column = columns.get(index);
                SqlText list = lists.get(index).append(',');
                column.appendValue(list, range.get(rows).after().get(column.place));
                length += list.length();
            }
        }
        SqlText sql = SqlText.of("UPDATE " + table.quotedName + table.index.force() + " SET ");

        String place = key().quotedName + "-(" + keyOf(range.get(0)).orElseThrow() + ")+1";
        for (int index = 0; index < columns.size(); index++) {
            sql.append((index == 0 ? "" : ",") + columns.get(index).quotedName + "=ELT(" + place)
                    .append(lists.get(index))
                    .append(')');
        }
        add(sql.append(" WHERE "), range.subList(0, rows), 1);
        return rows;
    }

    private void add(SqlText head, List<WriteStep> range, int countPerRow) {

        long first = keyOf(range.get(0)).orElseThrow();
        head.append(key().quotedName + " BETWEEN " + first + " AND " + (first + range.size() - 1));
        script.add(head, countPerRow, table, range);
    }

    private List<WriteStep> takeRanges(List<WriteStep> steps, Consumer<List<WriteStep>> write) {
        if (steps.size() < MIN_ROWS || !hasRanges()) {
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
    private boolean hasRanges() {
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
