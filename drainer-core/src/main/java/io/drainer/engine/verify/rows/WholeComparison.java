package io.drainer.engine.verify.rows;

import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.lag.Window;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Unsettled;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table that has no usable key, as a bag of rows, in one scan of each side. Checksums are sums, so that of the
 * upstream must be that of the downstream plus the rows that the binlog adds between the two, less those that it removes.
 */
final class WholeComparison {
    private final RowComparison table;
    private final Layout layout;
    private final RowReport report;
    private long upstreamRows;

    /** One copy of a row that a transaction adds or, with a count of -1, removes. */
    record Move(long hash, int count, Row image) {}

    /** What one transaction did to the bag. */
    record Delta(Position position, List<Move> moves) {}

    WholeComparison(RowComparison table) {
        this.table = table;
        layout = table.layout;
        report = table.report;
    }

    void run() {
        List<Finding<BagDifferences.Named>> findings = table.settler.settle(this::look);
        report.count(upstreamRows);
        for (Finding<BagDifferences.Named> finding : findings) {
            finding.requireCertain();
            report.differsSomewhere();
            finding.what().rows().forEach(row -> report.add(new Finding<>(row, null)));
        }
        if (findings.stream().allMatch(finding -> finding.what().all())) {
            report.finish();
        }
    }

    private Map<KeyRange, Finding<BagDifferences.Named>> look(Settler.Moment moment) {
        Position upstreamFrom = moment.confirms() ? moment.upstreamHead() : null;
        return table.sessions.inSnapshots(() -> {
            // The window is as short as it can be. Without snapshots, it has to span the scan.
            Window early = layout.transactional() ? moment.window() : null;
            SessionPair.Both<List<Checksum>> sums = table.read(RowScanner::checksum);
            Checksum upstream = RowComparison.total(sums.upstream());
            Checksum gap = upstream.minus(RowComparison.total(sums.downstream()));
            upstreamRows = upstream.rows();
            if (gap.equals(Checksum.EMPTY)) {
                return Map.of();
            }
            Window window = early != null ? early : moment.window();
            List<Delta> deltas = deltas(window);
            if (explains(deltas, window, gap)) {
                return Map.of();
            }
            String doubt = doubt(window);
            // Naming the rows takes further scans, so it waits for the look that decides.
            BagDifferences.Named named = doubt == null && upstreamFrom != null
                    ? new BagDifferences(table, deltas, window, upstreamFrom).find()
                    : new BagDifferences.Named(List.of(), false);
            return Map.of(KeyRange.ALL, new Finding<>(named, doubt));
        });
    }

    private @Nullable String doubt(Window window) {
        if (Stream.of(Influences.Cascade.values()).anyMatch(kind -> table.log.cascaded(kind, window))) {
            return RowComparison.CASCADE_DOUBT;
        }
        return layout.transactional() || window.downstreamFrom().covers(window.downstreamTo())
                ? null
                : "its engine has no snapshots, and the node wrote during the scan";
    }

    private List<Delta> deltas(Window window) {
        List<Delta> deltas = new ArrayList<>();
        for (ChangeLog.Transaction transaction : table.log.read(window)) {
            if (!window.end().covers(transaction.position())) {
                break;
            }
            List<Move> moves = new ArrayList<>();
            for (RowChange change : transaction.changes()) {
                Row after = Layout.completedAfter(change);
                if (change.before() != null) {
                    moves.add(move(change.before(), -1));
                }
                if (after != null) {
                    moves.add(move(after, 1));
                }
            }
            deltas.add(new Delta(transaction.position(), moves));
        }
        return deltas;
    }

    private Move move(Row image, int count) {
        layout.requireFits(image);
        for (ComparedColumn column : layout.columns()) {
            if (!Layout.isWhole(image.get(column.place()))) {
                throw new Unsettled("the binlog holds only parts of the rows that the node has yet to apply");
            }
        }
        return new Move(table.logged.loggedHash(image), count, image);
    }

    /** Whether the gap is what lies between a position that the downstream may have had and another in the window. */
    private static boolean explains(List<Delta> deltas, Window window, Checksum gap) {
        Checksum sum = Checksum.EMPTY;
        Set<Checksum> upstream = new HashSet<>(Set.of(sum));
        List<Checksum> downstream = new ArrayList<>(List.of(sum));
        for (Delta delta : deltas) {
            for (Move move : delta.moves()) {
                sum = sum.plus(Checksum.of(move.count(), move.hash()));
            }
            upstream.add(sum);
            if (window.downstreamFrom().covers(delta.position())) {
                downstream.clear();
            }
            if (window.downstreamTo().covers(delta.position())) {
                downstream.add(sum);
            }
        }
        return downstream.stream().map(gap::plus).anyMatch(upstream::contains);
    }
}
