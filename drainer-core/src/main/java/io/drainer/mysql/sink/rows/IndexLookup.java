package io.drainer.mysql.sink.rows;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.SortedIndex;
import io.drainer.mysql.sink.plan.WriteStep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How a query finds a row's one entry in an index, or the place where that will go.
 *
 * @param head the query from its FROM up to the condition on the rows
 * @param columns those of the index. If it is not unique, those of the primary key follow, as they do in its entries.
 * @param findsRows whether updates and deletes find their rows by this index
 */
record IndexLookup(String head, List<TargetColumn> columns, boolean unique, boolean findsRows) {
    /** Longer values are rare in an index, and would swell the query. */
    private static final int LONGEST_VALUE = 1024;

    /** For those of the table's indexes whose columns get their values from its rows. */
    static List<IndexLookup> of(Target table, List<SortedIndex> indexes) {
        Set<TargetColumn> known = ImmutableSet.copyOf(Iterables.concat(table.writable, table.identity));
        Map<String, TargetColumn> byName = Maps.uniqueIndex(known, TargetColumn::name);
        List<String> primary = indexes.stream()
                .filter(SortedIndex::isPrimary)
                .flatMap(index -> index.columns().stream())
                .toList();
        List<IndexLookup> lookups = new ArrayList<>();
        for (SortedIndex index : indexes) {
            Set<String> names =
                    ImmutableSet.copyOf(Iterables.concat(index.columns(), index.unique() ? List.of() : primary));
            if (byName.keySet().containsAll(names)) {
                List<TargetColumn> columns = names.stream().map(byName::get).toList();
                lookups.add(new IndexLookup(
                        head(table, index, columns),
                        columns,
                        index.unique(),
                        index.unique() && columns.equals(table.identity)));
            }
        }
        return lookups;
    }

    /** A column from outside the index keeps the server from scanning it, as in {@link KeyIndex}, and has it load the row too. */
    private static String head(Target table, SortedIndex index, List<TargetColumn> columns) {
        String uncovering = table.writable.stream()
                .filter(column -> !columns.contains(column) && !table.identity.contains(column))
                .min(Comparator.comparingLong(column -> column.definition.size()))
                .map(column -> "(" + column.quotedName + " IS NULL OR TRUE) AND ")
                .orElse("");
        return " FROM " + table.quotedName + " FORCE INDEX(" + SqlText.quote(index.name()) + ") WHERE " + uncovering;
    }

    /** The images whose entries in this index the step has to reach. */
    List<Row> imagesOf(WriteStep.Kind kind, WriteStep step) {
        List<Row> found = findsRows ? List.of(step.before()) : List.of();
        List<Row> images = switch (kind) {
            case INSERT -> List.of(step.after());
            case DELETE -> List.of(step.before());
            case PRESENT, ABSENT -> found;
            case UPDATE ->
                isMoved(step) ? List.of(step.before(), WriteStep.overlay(step.before(), step.after())) : found;
        };
        return images.stream().filter(this::hasOnePlace).toList();
    }

    private boolean isMoved(WriteStep update) {
        return columns.stream().anyMatch(column -> WriteStep.isChanged(column.place, update.before(), update.after()));
    }

    /** Any number of rows can share a NULL in a unique index. */
    private boolean hasOnePlace(Row row) {
        for (TargetColumn column : columns) {
            Value value = row.get(column.place);
            if (!row.has(column.place)
                    || (unique && value == Value.NULL)
                    || (value instanceof Value.Bytes data && data.bytes().length > LONGEST_VALUE)
                    || column.conditions.defeatsComparison(value)) {
                return false;
            }
        }
        return true;
    }

    /** Appends the query on these images from its FROM on. */
    void appendQuery(SqlText sql, List<Row> images) {
        sql.append(head).append('(');
        sql.appendEach(
                images,
                " OR ",
                row -> sql.appendEach(columns, " AND ", column -> {
                    Value value = row.get(column.place);
                    column.conditions.appendEqual(sql, value, () -> column.appendValue(sql, value));
                }));
        sql.append(')');
    }
}
