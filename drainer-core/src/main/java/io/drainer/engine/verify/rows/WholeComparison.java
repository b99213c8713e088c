package io.drainer.engine.verify.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Finding;
import io.drainer.engine.verify.lag.Influences;
import io.drainer.engine.verify.lag.Settler;
import io.drainer.engine.verify.lag.Window;
import io.drainer.model.Row;
import io.drainer.spi.KeyRange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.RowScanner;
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

    private long upstreamRows;

    WholeComparison(RowComparison table) {
        this.table = table;
    }

    void run() {
        RowReport report = table.report;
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
            Window early = table.layout.transactional() ? moment.window() : null;
            SessionPair.Both<List<Checksum>> sums = table.read(RowScanner::checksum);
            Checksum upstream = RowComparison.total(sums.upstream());
            Checksum gap = upstream.minus(RowComparison.total(sums.downstream()));
            upstreamRows = upstream.rows();
            if (gap.equals(Checksum.EMPTY)) {
                return Map.of();
            }
            Window window = early != null ? early : moment.window();
            if (table.layout.sequence() && !table.log.read(window).isEmpty()) {
                return lookAtSequence(window, RowComparison.total(sums.downstream()));
            }
            BagDifferences bag = new BagDifferences(table, window, upstreamFrom);
            if (bag.isExplainedByLag(gap)) {
                return Map.of();
            }
            String doubt = doubt(window);
            // Naming the rows takes further scans, so it waits for the look that decides.
            BagDifferences.Named named =
                    doubt == null && upstreamFrom != null ? bag.find() : new BagDifferences.Named(List.of(), false);
            return Map.of(KeyRange.ALL, new Finding<>(named, doubt));
        });
    }

    /** The binlog has each new row of a sequence, and not the row that it replaced. */
    private Map<KeyRange, Finding<BagDifferences.Named>> lookAtSequence(Window window, Checksum downstream) {
        Set<Checksum> possible = new HashSet<>();
        String doubt = "the binlog does not show what the sequence held at the node's position";
        for (ChangeLog.Transaction transaction : table.log.read(window)) {
            if (window.downstreamFrom().covers(transaction.position())) {
                possible.clear();
                doubt = null;
            }
            if (window.downstreamTo().covers(transaction.position())) {
                Row row = requireNonNull(
                        requireNonNull(Iterables.getLast(transaction.changes())).after());
                possible.add(Checksum.of(1, table.logged.loggedHash(row)));
            }
        }
        return possible.contains(downstream)
                ? Map.of()
                : Map.of(KeyRange.ALL, new Finding<>(new BagDifferences.Named(List.of(), false), doubt));
    }

    private @Nullable String doubt(Window window) {
        if (Stream.of(Influences.Cascade.values()).anyMatch(kind -> table.log.cascaded(kind, window))) {
            return RowComparison.CASCADE_DOUBT;
        }
        return table.layout.transactional() || window.downstreamFrom().covers(window.downstreamTo())
                ? null
                : "its engine has no snapshots, and the node wrote during the scan";
    }
}
