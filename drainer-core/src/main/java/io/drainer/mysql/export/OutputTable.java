package io.drainer.mysql.export;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table as the formats describe it. One instance stands for one layout, so a writer can tell by identity. */
public final class OutputTable {
    /** How MySQL names the column behind a functional index. */
    private static final String HIDDEN = "!hidden!";
    /** How MariaDB names the column behind a unique key on long values. These come after all others. */
    private static final Pattern HASH = Pattern.compile("DB_ROW_HASH_[0-9]+");

    private final TableLayout layout;
    private final ImmutableList<Integer> places;
    private final ImmutableList<OutputColumn> columns;

    /** Describes the layout without the columns at the places in {@code omitted}. */
    OutputTable(TableLayout layout, Set<Integer> omitted, ZoneId zone) {
        if (layout.columns().stream().anyMatch(column -> column.name() == null || column.bare())) {
            throw Inexpressible.because(
                    "the rows of %s were logged without column names".formatted(layout.name()),
                    "set binlog_row_metadata=FULL upstream (MySQL 5.7 has no such setting)");
        }
        this.layout = layout;
        this.places = IntStream.range(0, widthWithoutHashes(layout.columns()))
                .filter(place ->
                        !omitted.contains(place) && !nameAt(layout, place).startsWith(HIDDEN))
                .boxed()
                .collect(toImmutableList());
        this.columns = places.stream()
                .map(place -> new OutputColumn(layout.name(), layout.columns().get(place), zone))
                .collect(toImmutableList());
    }

    private static int widthWithoutHashes(List<Column> columns) {
        int width = columns.size();
        while (width > 1 && isHash(columns.get(width - 1))) {
            width--;
        }
        return width;
    }

    private static boolean isHash(Column column) {
        return column.type() == ColumnType.BIGINT
                && HASH.matcher(requireNonNull(column.name())).matches();
    }

    private static String nameAt(TableLayout layout, int place) {
        return requireNonNull(layout.columns().get(place).name());
    }

    public TableName name() {
        return layout.name();
    }

    public List<OutputColumn> columns() {
        return columns;
    }

    /** The names of the columns of each unique key that is known. */
    public Map<String, List<String>> uniqueKeys() {
        return layout.keys().stream()
                .filter(key -> places.containsAll(key.columns()))
                .collect(toImmutableMap(
                        TableLayout.Key::name, key -> Lists.transform(key.columns(), place -> nameAt(layout, place))));
    }

    /**
     * The places of the generated columns that MariaDB 11.8 leaves out of a full update or delete. The binlog does not mark
     * them. But a MINIMAL image holds only the primary key and a NOBLOB image no other BLOB, so one that is neither is full.
     */
    Set<Integer> generatedAbsentFrom(RowChange change) {
        Row before = change.firstImage();
        if (change instanceof RowChange.Insert || places.stream().allMatch(before::has)) {
            return Set.of();
        }
        Row after = change.after();
        Set<Integer> absent =
                places.stream().filter(place -> !before.has(place)).collect(toImmutableSet());
        List<Integer> beyondKey = places.stream()
                .filter(before::has)
                .filter(place ->
                        layout.keys().stream().noneMatch(key -> key.columns().contains(place)))
                .toList();
        boolean full = !beyondKey.isEmpty()
                && (absent.stream().noneMatch(this::isBlob)
                        || beyondKey.stream().anyMatch(this::isLeftOutUnderNoblob))
                && (after == null || absent.stream().noneMatch(after::has));
        return full ? absent : Set.of();
    }

    /** A VECTOR is a BLOB without a size, which a NOBLOB image holds all the same. */
    private boolean isLeftOutUnderNoblob(int place) {
        return isBlob(place) && layout.columns().get(place).size() > 0;
    }

    private boolean isBlob(int place) {
        return layout.columns().get(place).type() == ColumnType.BLOB;
    }

    /** The change with one {@linkplain OutputColumn#plain plain} value for each of {@link #columns}. */
    RowChange plain(RowChange change) {
        if (change instanceof RowChange.Update update) {
            return new RowChange.Update(plain(update.before()), plain(update.after()));
        }
        Row row = plain(change.firstImage());
        return change instanceof RowChange.Insert ? new RowChange.Insert(row) : new RowChange.Delete(row);
    }

    private Row plain(Row row) {
        Value[] values = new Value[columns.size()];
        for (int index = 0; index < values.length; index++) {
            values[index] = columns.get(index).plain(row.get(places.get(index)));
        }
        return new Row(values);
    }
}
