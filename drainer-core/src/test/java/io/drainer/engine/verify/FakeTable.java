package io.drainer.engine.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.RowScanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of three numbers, {@code id}, {@code a} and {@code b}, whose key is {@code id} if it has one. */
public final class FakeTable implements RowScanner {
    static final List<String> COLUMNS = List.of("id", "a", "b");

    final boolean keyed;
    final List<Row> rows = new ArrayList<>();
    final Set<String> options = new HashSet<>();
    String engine = "InnoDB";

    /** Runs before each checksum. */
    Runnable beforeChecksum = () -> {};

    /** The most rows that one scan has sent, or 0 if checksums were enough. */
    int largestScan;

    public FakeTable(boolean keyed, Row... rows) {
        this.keyed = keyed;
        Collections.addAll(this.rows, rows);
    }

    static Row row(long id, long a, long b) {
        return new Row(new Value.Signed(id), new Value.Signed(a), new Value.Signed(b));
    }

    TableDefinition definition(TableName name) {
        return new TableDefinition(
                name,
                engine,
                COLUMNS.stream()
                        .map(column -> new ColumnDefinition(
                                column,
                                "int",
                                ColumnType.INT,
                                false,
                                0,
                                0,
                                null,
                                null,
                                !column.equals("id"),
                                false,
                                false,
                                false,
                                false))
                        .toList(),
                keyed ? List.of(new UniqueKey("PRIMARY", List.of(0), false, false)) : List.of(),
                0);
    }

    void apply(RowChange change) {

        if (change.before() != null) {
            assertThat(rows.remove(change.before()))
                    .as("%s is there", change.before())
                    .isTrue();
        }
        if (change.after() != null) {
            rows.add(change.after());
        }
    }

    @Override
    public Ranges ranges() {
        return Ranges.ALIKE;
    }

    @Override
    public KeyRange firstRows(KeyRange range, long count) {
        return in(range)
                .skip(count - 1)
                .findFirst()
                .map(last -> new KeyRange(range.after(), List.of("" + id(last))))
                .orElse(range);
    }

    @Override
    public Checksum checksum(KeyRange range, int limit) {
        beforeChecksum.run();
        return in(range).limit(limit).map(row -> Checksum.of(1, hashOf(row))).reduce(Checksum.EMPTY, Checksum::plus);
    }

    @Override
    public List<StoredRow> scan(KeyRange range, int limit) {
        List<StoredRow> found = in(range)
                .limit(limit)
                .map(row -> new StoredRow(cellsOf(row), labelsOf(row, 1)))
                .toList();
        largestScan = Math.max(largestScan, found.size());
        return found;
    }

    @Override
    public Checksum checksum() {
        return checksum(KeyRange.ALL, Integer.MAX_VALUE);
    }

    @Override
    public Map<Long, Checksum> bucketChecksums() {
        return hashes().collect(
                        Collectors.toMap(hash -> hash >>> BUCKET_SHIFT, hash -> Checksum.of(1, hash), Checksum::plus));
    }

    @Override
    public Map<Long, Long> copiesIn(Set<Long> buckets) {
        return hashes().filter(hash -> buckets.contains(hash >>> BUCKET_SHIFT))
                .collect(Collectors.toMap(hash -> hash, hash -> 1L, Long::sum));
    }

    @Override
    public Map<Long, List<Label>> labelsOf(Collection<Long> hashes) {
        return rows.stream()
                .distinct()
                .filter(row -> hashes.contains(hashOf(row)))
                .collect(Collectors.toMap(FakeTable::hashOf, row -> labelsOf(row, keyed ? 1 : COLUMNS.size())));
    }

    @Override
    public long loggedCell(ComparedColumn column, Value value) {
        return cellOf(value);
    }

    @Override
    public long loggedHash(Row image) {
        return hashOf(image);
    }

    @Override
    public List<Label> loggedLabels(Row image) {
        return labelsOf(image, keyed ? 1 : COLUMNS.size());
    }

    private Stream<Row> in(KeyRange range) {
        return rows.stream()
                .filter(row -> range.after().stream().allMatch(bound -> id(row) > Long.parseLong(bound)))
                .filter(row -> range.through().stream().allMatch(bound -> id(row) <= Long.parseLong(bound)))
                .sorted(Comparator.comparingLong(FakeTable::id));
    }

    private Stream<Long> hashes() {
        return rows.stream().map(FakeTable::hashOf);
    }

    private static long id(Row row) {
        return ((Value.Signed) row.get(0)).value();
    }

    private static long hashOf(Row row) {
        return Hashing.farmHashFingerprint64().hashString(row.toString(), UTF_8).asLong();
    }

    private static List<Label> labelsOf(Row row, int columns) {
        return IntStream.range(0, columns)
                .mapToObj(place -> new Label(COLUMNS.get(place), text(row.get(place)), false))
                .toList();
    }

    public static long[] cellsOf(Row row) {
        return IntStream.range(0, row.size())
                .mapToLong(place -> cellOf(row.get(place)))
                .toArray();
    }

    private static long cellOf(Value value) {
        return value == Value.NULL
                ? NULL
                : Hashing.farmHashFingerprint64().hashString(text(value), UTF_8).asLong();
    }

    private static String text(Value value) {
        return value == Value.NULL ? null : Long.toString(((Value.Signed) value).value());
    }
}
