package io.drainer.engine.verify.rows;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.lag.Window;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.RowScanner.StoredRow;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Compares a table chunk by chunk along its key. Each query is short and in a snapshot of its own. Only a chunk whose
 * checksums differ is read row by row, and only the rows that then differ are looked up in the binlog.
 *
 * <p>The chunks cover each side whatever order it keeps, so a table that is equal in all of them is equal. But where the
 * sides may order keys differently, a row that seems to be missing may only lie in another chunk.
 */
final class RangeComparison {
    private static final int CELLS_PER_CHUNK = 200_000;
    private static final int FEWEST_ROWS = 100;

    /** A chunk has grown past what may be held, since its checksums were taken. */
    private static final class Outgrown extends RuntimeException {}

    /** The sides may have put a row into different chunks. */
    private static final class OutOfOrder extends RuntimeException {}

    private final RowComparison table;
    private final boolean sameOrder;
    private final Layout layout;
    private final ChangesByKey changes;
    private final int chunkRows;

    /** More rows than this on one side, and a chunk is split. */
    private final int mostRows;

    RangeComparison(RowComparison table, int mostChunkRows, RowScanner.Ranges ranges) {
        sameOrder = ranges == RowScanner.Ranges.ALIKE;
        this.table = table;
        layout = table.layout;
        changes = new ChangesByKey(layout, table.logged);
        int cellsPerRow = layout.columns().size() + 8 * layout.key().size();
        chunkRows = Math.min(mostChunkRows, Math.max(FEWEST_ROWS, CELLS_PER_CHUNK / cellsPerRow));
        mostRows = 2 * chunkRows;
    }

    /** Returns false if chunks cannot tell, so that the table has to be compared as a whole. */
    boolean run() {
        try {
            compareChunks();
            return true;
        } catch (OutOfOrder e) {
            return false;
        }
    }

    private void compareChunks() {
        // Merged tables have their common order only downstream.
        Side guide = table.scanners(Side.UPSTREAM).size() == 1 ? Side.UPSTREAM : Side.DOWNSTREAM;
        KeyRange rest = KeyRange.ALL;
        while (!table.report.isFull()) {
            KeyRange compared = compareStartOf(table.scanners(guide).get(0).firstRows(rest, chunkRows));
            if (compared.isLast()) {
                table.report.finish();
                return;
            }
            if (compared.rest().equals(rest)) {
                requireSameOrder();
                throw new Unsettled("its key cannot be read in order past " + String.join(", ", rest.after()));
            }
            rest = compared.rest();
        }
    }

    /** Compares the range, or as much of its start as makes a chunk on both sides, and returns that. */
    private KeyRange compareStartOf(KeyRange wanted) {
        KeyRange range = wanted;
        while (true) {
            KeyRange chunk = range;
            SessionPair.Both<List<Checksum>> sums = table.read(scanner -> scanner.checksum(chunk, mostRows + 1));
            Checksum upstream = RowComparison.total(sums.upstream());
            Checksum downstream = RowComparison.total(sums.downstream());
            Side fuller = upstream.rows() >= downstream.rows() ? Side.UPSTREAM : Side.DOWNSTREAM;
            if (fuller.pick(upstream, downstream).rows() > mostRows) {
                // In another order, the half of one side need not be less on the other.
                requireSameOrder();
                range = halve(chunk, table.scanners(fuller), sums.on(fuller));
            } else if (upstream.equals(downstream) || settle(chunk)) {
                table.report.count(upstream.rows());
                return chunk;
            }
        }
    }

    /** Cuts the range in the middle of the table that has the most rows in it. */
    private KeyRange halve(KeyRange range, List<RowScanner> scanners, List<Checksum> sums) {
        Checksum largest = Collections.max(sums, Comparator.comparingLong(Checksum::rows));
        KeyRange half = scanners.get(sums.indexOf(largest)).firstRows(range, Math.max(1, largest.rows() / 2));
        if (half.equals(range) && largest.rows() == 1) {
            throw new Unsettled("more than %d tables that are merged into it hold the same key".formatted(mostRows));
        }
        return half;
    }

    /** Returns false if the chunk has to be split first. */
    private boolean settle(KeyRange chunk) {
        try {
            List<Finding<RowDifference>> findings = table.settler.settle(moment -> look(chunk, moment));
            if (findings.stream().anyMatch(finding -> finding.what().kind() != RowDifference.Kind.CHANGED)) {
                requireSameOrder();
            }
            findings.forEach(table.report::add);
            return true;
        } catch (Outgrown e) {
            return false;
        }
    }

    private void requireSameOrder() {
        if (!sameOrder) {
            throw new OutOfOrder();
        }
    }

    private Map<Long, Finding<RowDifference>> look(KeyRange chunk, Settler.Moment moment) {
        SessionPair.Both<ListMultimap<Long, StoredRow>> rows = table.sessions.both(side -> rows(side, chunk));
        ListMultimap<Long, StoredRow> upstream = rows.upstream();
        ListMultimap<Long, StoredRow> downstream = rows.downstream();
        List<Long> suspects = Sets.union(upstream.keySet(), downstream.keySet()).stream()
                .filter(key -> upstream.get(key).size() > 1
                        || !Arrays.equals(cells(upstream.get(key)), cells(downstream.get(key))))
                .toList();
        if (suspects.isEmpty()) {
            return Map.of();
        }
        Window window = moment.window();
        changes.update(table.log.read(window));
        Map<Long, Finding<RowDifference>> findings = new LinkedHashMap<>();
        for (long key : suspects) {
            judge(window, changes.of(key), upstream.get(key), downstream.get(key))
                    .ifPresent(finding -> findings.put(key, finding));
        }
        return findings;
    }

    private Optional<Finding<RowDifference>> judge(
            Window window, List<RowHistory.Step> steps, List<StoredRow> upstream, List<StoredRow> downstream) {
        List<Label> key = (upstream.isEmpty() ? downstream : upstream).get(0).key();
        if (upstream.size() > 1) {
            // Merged tables that hold the same key: the downstream has room for one of the rows.
            table.report.note(RowReport.LastingCause.KEYS_COLLIDE);
            return Optional.of(new Finding<>(
                    new RowDifference(RowDifference.Kind.MISSING, key, List.of(), upstream.size() - downstream.size()),
                    null));
        }
        long[] expected = cells(upstream);
        long[] actual = cells(downstream);
        RowHistory.Shortfall verdict = new RowHistory(layout, table.logged, steps).judge(window, expected, actual);
        if (verdict.kind() == null) {
            return Optional.empty();
        }
        boolean cascade = table.log.cascaded(Influences.Cascade.ON_UPDATE, window)
                || (table.log.cascaded(Influences.Cascade.ON_DELETE, window)
                        && !(steps.isEmpty() && differInValues(expected, actual)));
        return Optional.of(new Finding<>(
                new RowDifference(verdict.kind(), key, verdict.columns(), 1),
                cascade ? RowComparison.CASCADE_DOUBT : verdict.doubt()));
    }

    /** Whether the rows differ in a way that neither removing one nor setting columns to NULL brings about. */
    private static boolean differInValues(long[] one, long[] other) {
        return IntStream.range(0, Math.min(one.length, other.length))
                .anyMatch(column -> one[column] != other[column]
                        && one[column] != RowScanner.NULL
                        && other[column] != RowScanner.NULL);
    }

    private static long[] cells(List<StoredRow> rows) {
        return rows.isEmpty() ? new long[0] : rows.get(0).cells();
    }

    private ListMultimap<Long, StoredRow> rows(Side side, KeyRange range) {
        ListMultimap<Long, StoredRow> rows =
                MultimapBuilder.linkedHashKeys().arrayListValues(1).build();
        int[] cellAtPlace = new int[layout.width()];
        IntStream.range(0, layout.columns().size())
                .forEach(cell -> cellAtPlace[layout.columns().get(cell).place()] = cell);
        for (RowScanner scanner : table.scanners(side)) {
            for (StoredRow row : scanner.scan(range, 2 * mostRows)) {
                rows.put(layout.keyOf(column -> row.cells()[cellAtPlace[column.place()]]), row);
            }
            if (rows.size() >= 2 * mostRows) {
                throw new Outgrown();
            }
        }
        return rows;
    }
}
