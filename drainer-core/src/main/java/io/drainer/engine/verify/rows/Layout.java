package io.drainer.engine.verify.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Unsettled;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a table are compared, and by which key. Where routes merge tables, they all have those columns.
 *
 * @param width how many columns the upstream's table has
 * @param sameImages whether all sources have those columns in the same places, so that their logged rows can be read alike
 * @param key the columns of the upstream's key; empty if it has none, or the downstream lacks one of them
 * @param ordered whether both sides have an index on the key, and can read each other's bounds for a range of it
 * @param sequence whether it is one row, which each insert replaces
 */
record Layout(
        int width,
        boolean sameImages,
        List<ComparedColumn> columns,
        List<ComparedColumn> key,
        boolean ordered,
        boolean transactional,
        boolean sequence) {
    static Layout of(List<TableDefinition> sources, TableDefinition target) {
        TableDefinition first = sources.get(0);
        boolean sameKey = sources.stream().allMatch(source -> keyNames(source).equals(keyNames(first)));
        List<Integer> keyPlaces =
                sameKey ? first.identity().map(UniqueKey::columns).orElse(List.of()) : List.of();
        Map<Integer, ComparedColumn> columns = new TreeMap<>();
        for (ColumnDefinition column : target.columns()) {
            int place = placeOf(column, first);
            if (!sources.stream().allMatch(source -> namesake(column, source).equals(namesake(column, first)))) {
                throw new Unsettled(
                        "the tables that are merged into it differ from each other in the column " + column.name());
            }
            if (place >= 0) {
                columns.put(place, new ComparedColumn(place, first.columns().get(place), column));
            }
        }
        if (columns.isEmpty()) {
            throw new Unsettled("the two sides have no column in common");
        }
        // Rows that store nothing are still counted, and their computed values name them.
        Predicate<ComparedColumn> computed = column -> !keyPlaces.contains(column.place())
                && column.upstream().virtual()
                && column.downstream().virtual();
        if (!columns.values().stream().allMatch(computed)) {
            columns.values().removeIf(computed);
        }
        List<ComparedColumn> key = columns.keySet().containsAll(keyPlaces)
                ? keyPlaces.stream()
                        .map(place -> requireNonNull(columns.get(place)))
                        .toList()
                : List.of();
        return new Layout(
                first.columns().size(),
                sources.stream().allMatch(source -> source.columns().equals(first.columns())),
                List.copyOf(columns.values()),
                key,
                !key.isEmpty() && !first.identity().orElseThrow().prefixed() && isOrdered(key, target),
                target.transactional() && sources.stream().allMatch(TableDefinition::transactional),
                first.kind() == TableKind.SEQUENCE);
    }

    private static List<String> keyNames(TableDefinition table) {
        return table.identity().map(UniqueKey::columns).orElse(List.of()).stream()
                .map(place -> table.columns().get(place).name())
                .toList();
    }

    private static int placeOf(ColumnDefinition column, TableDefinition table) {
        return Iterables.indexOf(table.columns(), each -> each.name().equalsIgnoreCase(column.name()));
    }

    private static Optional<ColumnDefinition> namesake(ColumnDefinition column, TableDefinition table) {
        int place = placeOf(column, table);
        return place < 0 ? Optional.empty() : Optional.of(table.columns().get(place));
    }

    private static boolean isOrdered(List<ComparedColumn> key, TableDefinition target) {
        List<Integer> places = key.stream()
                .map(column -> target.columns().indexOf(column.downstream()))
                .toList();
        boolean indexed = target.uniqueKeys().stream()
                .anyMatch(each ->
                        each.columns().equals(places) && !each.prefixed() && !each.functional() && !each.hashed());
        return indexed && key.stream().allMatch(column -> holdsSameValues(column.upstream(), column.downstream()));
    }

    private static boolean holdsSameValues(ColumnDefinition upstream, ColumnDefinition downstream) {
        return !downstream.nullable()
                && upstream.declaration().equals(downstream.declaration())
                && Objects.equals(upstream.charset(), downstream.charset());
    }

    /** Images may be wider than the table, by the hidden columns of functional indexes. */
    void requireFits(Row image) {
        if (!sameImages) {
            throw new Unsettled(
                    "the node has yet to apply changes to merged tables whose columns are in different places");
        }
        if (image.size() < width) {
            throw new Unsettled("its rows in the binlog have other columns than it has now");
        }
    }

    /** Whether a logged value tells the whole of what was stored. */
    static boolean isWhole(Value value) {
        return value != Value.ABSENT && !(value instanceof Value.JsonPatch);
    }

    /** The row after a change, with what the image before it tells of the columns that were not written. */
    static @Nullable Row completedAfter(RowChange change) {
        if (!(change instanceof RowChange.Update update)) {
            return change.after();
        }
        Value[] values = new Value[update.after().size()];
        Arrays.setAll(values, place -> (update.after().has(place) ? update.after() : update.before()).get(place));
        return new Row(values);
    }

    /** One number for the exact bytes of a key, from the cell of each of its columns. */
    long keyOf(ToLongFunction<ComparedColumn> cells) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        key.forEach(column -> hasher.putLong(cells.applyAsLong(column)));
        return hasher.hash().asLong();
    }
}
