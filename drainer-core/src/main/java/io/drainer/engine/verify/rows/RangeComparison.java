package io.drainer.engine.verify.rows;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.lag.Unsettled;
import io.drainer.engine.verify.lag.Window;
import io.drainer.mysql.server.SqlText;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Compares a table chunk by chunk along its key. Each query is short and in a snapshot of its own. Only a chunk whose
 * checksums differ is read row by row, and only the rows that then differ are looked up in the binlog.
 */
final class RangeComparison {
    private static final int CELLS_PER_CHUNK = 200_000;
    private static final int FEWEST_ROWS = 100;

    /** A row as read from one side. */
    @SuppressWarnings("ArrayRecordComponent") // compared by Arrays.equals, and never as a record
    private record Stored(long[] cells, List<RowDifference.Label> key) {}

    /** A chunk has grown past what may be held, since its checksums were taken. */
    private static final class Outgrown extends RuntimeException {}

    private final Layout layout;
    private final RowComparison.Tools tools;
    private final Servers servers;
    private final RowReport report;
    private final ChangesByKey changes;
    private final int chunkRows;

    /** More rows than this on one side, and a chunk is split. */
    private final int mostRows;

    RangeComparison(Layout layout, RowComparison.Tools tools, RowReport report) {
        this.layout = layout;
        this.tools = tools;
        this.servers = tools.servers();
        this.report = report;
        changes = new ChangesByKey(layout, servers);
        chunkRows = Math.min(
                tools.chunkRows(),
                Math.max(
                        FEWEST_ROWS,
                        CELLS_PER_CHUNK
                                / (layout.columns().size() + 8 * layout.key().size())));
        mostRows = 2 * chunkRows;
    }

    void run() {
        // Merged tables have their common order only downstream.
        Side guide = layout.sources().size() == 1 ? Side.UPSTREAM : Side.DOWNSTREAM;
        List<String> after = List.of();
        while (!report.isFull()) {
            KeyRange compared = compareStartOf(new KeyRange(layout.key(), after, List.of())
                    .firstRows(servers.on(guide), layout.tables(guide).get(0), chunkRows));
            if (compared.isLast()) {
                report.finish();
                return;
            }
            if (compared.through().equals(after)) {
                throw new Unsettled("its key cannot be read in order past " + String.join(", ", after));
            }
            after = compared.through();
        }
    }

    /** Compares the range, or as much of its start as makes a chunk on both sides, and returns that. */
    private KeyRange compareStartOf(KeyRange wanted) {
        KeyRange range = wanted;
        while (true) {
            KeyRange chunk = range;
            Servers.Both<Map<TableName, Checksum>> sums = servers.both(side -> checksums(side, chunk));
            Checksum upstream = total(sums.upstream());
            Checksum downstream = total(sums.downstream());
            Side fuller = upstream.rows() >= downstream.rows() ? Side.UPSTREAM : Side.DOWNSTREAM;
            if (fuller.pick(upstream, downstream).rows() > mostRows) {
                range = halve(chunk, fuller, fuller.pick(sums.upstream(), sums.downstream()));
            } else if (upstream.equals(downstream) || settle(chunk)) {
                report.count(upstream.rows());
                return chunk;
            }
        }
    }

    private KeyRange halve(KeyRange range, Side side, Map<TableName, Checksum> sums) {
        var largest = Collections.max(
                sums.entrySet(),
                Comparator.comparingLong(entry -> entry.getValue().rows()));
        KeyRange half = range.firstRows(
                servers.on(side),
                largest.getKey(),
                Math.max(1, largest.getValue().rows() / 2));
        if (half.equals(range) && largest.getValue().rows() == 1) {
            throw new Unsettled("more than %d tables that are merged into it hold the same key".formatted(mostRows));
        }
        return half;
    }

    private Map<TableName, Checksum> checksums(Side side, KeyRange range) {
        Map<TableName, Checksum> sums = new HashMap<>();
        for (TableName table : layout.tables(side)) {
            servers.on(side)
                    .forEach(
                            "SELECT COUNT(*), SUM(h) FROM (SELECT %s AS h FROM %s AS t WHERE %s LIMIT %s) AS chunk"
                                    .formatted(layout.hashSql(side), SqlText.quote(table), range.sql(), mostRows + 1),
                            row -> sums.put(table, Checksum.read(row, 1)));
        }
        return sums;
    }

    private static Checksum total(Map<TableName, Checksum> sums) {
        return sums.values().stream().reduce(Checksum.EMPTY, Checksum::plus);
    }

    /** Returns false if the chunk has to be split first. */
    private boolean settle(KeyRange chunk) {
        try {
            tools.settler().settle(moment -> look(chunk, moment)).forEach(report::add);
            return true;
        } catch (Outgrown e) {
            return false;
        }
    }

    private Map<Long, Finding<RowDifference>> look(KeyRange chunk, Settler.Moment moment) {
        Servers.Both<ListMultimap<Long, Stored>> rows = servers.both(side -> rows(side, chunk));
        List<Long> suspects = Sets.union(
                        rows.upstream().keySet(), rows.downstream().keySet())
                .stream()
                .filter(key -> rows.upstream().get(key).size() > 1
                        || !Arrays.equals(
                                cells(rows.upstream().get(key)),
                                cells(rows.downstream().get(key))))
                .toList();
        if (suspects.isEmpty()) {
            return Map.of();
        }
        Window window = moment.window();
        changes.update(tools.log().read(window));
        Map<Long, Finding<RowDifference>> findings = new LinkedHashMap<>();
        for (long key : suspects) {
            judge(
                            window,
                            changes.of(key),
                            rows.upstream().get(key),
                            rows.downstream().get(key))
                    .ifPresent(finding -> findings.put(key, finding));
        }
        return findings;
    }

    private Optional<Finding<RowDifference>> judge(
            Window window, List<RowHistory.Step> steps, List<Stored> upstream, List<Stored> downstream) {
        List<RowDifference.Label> key =
                (upstream.isEmpty() ? downstream : upstream).get(0).key();
        if (upstream.size() > 1) {
            // Merged tables that hold the same key: the downstream has room for one of the rows.
            report.noteCollision();
            return Optional.of(new Finding<>(
                    new RowDifference(RowDifference.Kind.MISSING, key, List.of(), upstream.size() - downstream.size()),
                    null));
        }
        long[] expected = cells(upstream);
        long[] actual = cells(downstream);
        RowHistory.Verdict verdict = steps.isEmpty()
                ? RowHistory.plain(layout, expected, actual)
                : new RowHistory(layout, servers, steps).judge(window, expected, actual);
        if (verdict.kind() == null) {
            return Optional.empty();
        }
        boolean cascade = tools.log().cascaded(Influences.Cascade.ON_UPDATE, window)
                || (tools.log().cascaded(Influences.Cascade.ON_DELETE, window)
                        && !(steps.isEmpty() && differInValues(expected, actual)));
        return Optional.of(new Finding<>(
                new RowDifference(verdict.kind(), key, verdict.columns(), 1),
                cascade ? RowComparison.CASCADE_DOUBT : verdict.doubt()));
    }

    /** Whether the rows differ in a way that neither removing one nor setting columns to NULL brings about. */
    private static boolean differInValues(long[] one, long[] other) {
        return IntStream.range(0, Math.min(one.length, other.length))
                .anyMatch(column ->
                        one[column] != other[column] && one[column] != Layout.NULL && other[column] != Layout.NULL);
    }

    private static long[] cells(List<Stored> rows) {
        return rows.isEmpty() ? new long[0] : rows.get(0).cells();
    }

    private ListMultimap<Long, Stored> rows(Side side, KeyRange range) {
        ListMultimap<Long, Stored> rows =
                MultimapBuilder.linkedHashKeys().arrayListValues(1).build();
        int width = layout.columns().size();
        int[] cellAtPlace = new int[layout.width()];
        IntStream.range(0, width)
                .forEach(cell -> cellAtPlace[layout.columns().get(cell).place()] = cell);
        for (TableName table : layout.tables(side)) {
            servers.on(side)
                    .forEach(
                            "SELECT %s, %s FROM %s AS t WHERE %s LIMIT %s"
                                    .formatted(
                                            layout.cellsSql(side),
                                            Labels.sql(layout.key(), side),
                                            SqlText.quote(table),
                                            range.sql(),
                                            2 * mostRows),
                            row -> {
                                long[] cells = new long[width];
                                for (int column = 0; column < width; column++) {
                                    cells[column] = Layout.fingerprint(row.getBytes(column + 1));
                                }
                                rows.put(
                                        layout.keyOf(column -> cells[cellAtPlace[column.place()]]),
                                        new Stored(cells, Labels.read(layout.key(), row, width + 1)));
                            });
            if (rows.size() >= 2 * mostRows) {
                throw new Outgrown();
            }
        }
        return rows;
    }
}
