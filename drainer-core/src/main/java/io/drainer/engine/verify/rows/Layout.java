package io.drainer.engine.verify.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.Unsettled;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one table's rows are read on both sides.
 *
 * @param sources several where routes merge tables; they agree in the columns that are compared
 * @param width how many columns the upstream's table has
 * @param sameImages whether all sources have those columns in the same places, so that their logged rows can be read alike
 * @param key the columns of the upstream's key; empty if it has none, or the downstream lacks one of them
 * @param ordered whether both sides can read a range of the key from an index, and agree on what is in it
 */
record Layout(
        List<TableName> sources,
        TableName target,
        int width,
        boolean sameImages,
        List<ComparedColumn> columns,
        List<ComparedColumn> key,
        boolean ordered,
        boolean transactional) {
    /** Stands for NULL among the {@linkplain #fingerprint fingerprints} of cells. */
    static final long NULL = 0;

    static Layout of(List<TableDefinition> sources, TableDefinition target) {
        TableDefinition first = sources.get(0);
        boolean sameKey = sources.stream().allMatch(source -> keyNames(source).equals(keyNames(first)));
        List<Integer> keyPlaces =
                sameKey ? first.identity().map(UniqueKey::columns).orElse(List.of()) : List.of();
        Map<Integer, ComparedColumn> columns = new TreeMap<>();
        for (ColumnDefinition column : target.columns()) {
            int place = placeOf(column, first);
            if (sources.stream()
                            .map(source -> namesake(column, source))
                            .distinct()
                            .count()
                    > 1) {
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
                sources.stream().map(TableDefinition::name).toList(),
                target.name(),
                first.columns().size(),
                sources.stream().allMatch(source -> source.columns().equals(first.columns())),
                List.copyOf(columns.values()),
                key,
                !key.isEmpty() && !first.identity().orElseThrow().prefixed() && isOrdered(key, target),
                target.transactional() && sources.stream().allMatch(TableDefinition::transactional));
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
        // MySQL uses no index for an inequality on an ENUM or a SET, nor in ARCHIVE, so every chunk would scan the
        // table.
        return Engine.named(target.engine()) != Engine.ARCHIVE
                && !EnumSet.of(ColumnType.ENUM, ColumnType.SET)
                        .contains(key.get(0).upstream().type())
                && target.uniqueKeys().stream()
                        .anyMatch(each -> each.columns().equals(places) && !each.prefixed() && !each.functional())
                && key.stream()
                        .allMatch(column -> column.upstream().type() != null
                                && column.upstream().type() != ColumnType.GEOMETRY
                                && !column.downstream().nullable()
                                && column.upstream()
                                        .declaration()
                                        .equals(column.downstream().declaration())
                                && Objects.equals(
                                        column.upstream().collation(),
                                        column.downstream().collation()));
    }

    List<TableName> tables(Side side) {
        return side.pick(sources, List.of(target));
    }

    /** The columns that name a row. */
    List<ComparedColumn> labels() {
        return key.isEmpty() ? columns : key;
    }

    String cellsSql(Side side) {
        return columns.stream().map(column -> column.cellSql(side)).collect(joining(", "));
    }

    /**
     * The hash of a row: 64 bits of the SHA-256 of its cells in hexadecimal. Checksums add these up, and do not XOR them, because
     * two equal rows would cancel out.
     */
    String hashSql(Side side) {
        return columns.stream()
                .map(column -> "IFNULL(HEX(%s), 'N')".formatted(column.cellSql(side)))
                .collect(joining(", ", "CAST(CONV(LEFT(SHA2(CONCAT_WS(',', ", "), 256), 16), 16, 10) AS UNSIGNED)"));
    }

    /** What {@link #hashSql} gives for the row of this image. */
    long hash(Row image, Servers servers) {
        requireFits(image);
        StringJoiner line = new StringJoiner(",");
        for (ComparedColumn column : columns) {
            Value value = image.get(column.place());
            if (!ComparedColumn.isWhole(value)) {
                throw new Unsettled("the binlog holds only parts of the rows that the node has yet to apply");
            }
            byte[] cell = column.cell(value, servers);
            line.add(cell == null ? "N" : HexFormat.of().withUpperCase().formatHex(cell));
        }
        return ByteBuffer.wrap(
                        Hashing.sha256().hashString(line.toString(), US_ASCII).asBytes())
                .getLong();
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

    /** A cell in 64 bits, which is how rows are held in memory. */
    static long fingerprint(byte @Nullable [] cell) {
        return cell == null
                ? NULL
                : Hashing.farmHashFingerprint64().hashBytes(cell).asLong();
    }

    /** One number for the exact bytes of a key, from the fingerprint of each of its columns. */
    long keyOf(ToLongFunction<ComparedColumn> fingerprints) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        key.forEach(column -> hasher.putLong(fingerprints.applyAsLong(column)));
        return hasher.hash().asLong();
    }
}
