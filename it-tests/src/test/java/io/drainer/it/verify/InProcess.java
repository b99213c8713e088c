package io.drainer.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.drainer.app.WiredNode;
import io.drainer.app.config.Configuration;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.Verification;
import io.drainer.engine.verify.Verifier;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.it.fixture.Drainer;
import io.drainer.spi.Upstream;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the comparison of {@code verify} in this JVM, with chunks that a test can fill. */
public final class InProcess {
    private InProcess() {}

    /** By the table's downstream name, without its database. */
    public static Map<String, TableReport> verify(Drainer node, int chunkRows) {
        return Maps.uniqueIndex(
                verify(node, chunkRows, 64 << 20), report -> report.table().table());
    }

    public static List<TableReport> verify(Drainer node, int chunkRows, long logBytes) {
        return WiredNode.withSides(node, (parts, upstream) -> {
            try (ProgressBar progress = ProgressBar.start("Verifying", line -> {})) {
                return Verifier.run(
                        new Verification(
                                watch(parts, upstream),
                                parts.filter(),
                                upstream.tables().orElseThrow()::verifySession,
                                parts.sink().replica().orElseThrow()::verifySession,
                                Configuration.read(node.writeConfig(), Map.of()).partialColumns(),
                                Set.of(),
                                4,
                                Duration.ofMinutes(1),
                                chunkRows,
                                logBytes),
                        progress);
            }
        });
    }

    /** A pause gives a node time to move on, which one that has stopped does not need. */
    private static NodeWatch watch(NodeParts parts, Upstream upstream) {
        boolean stopped = parts.store()
                .node(parts.id())
                .filter(node -> node.report().state().released())
                .isPresent();
        return stopped
                ? new NodeWatch(parts.id(), parts.store(), upstream.changes(), Ticker.systemTicker(), pause -> {})
                : new NodeWatch(parts.id(), parts.store(), upstream.changes());
    }

    /** Leaves the store as a node does that has applied everything, for a test that fills both sides itself. */
    static void checkpointAtHead(Drainer node, NodeState state) {
        checkpointAtHead(node, state, GtidSet.EMPTY);
    }

    /** With a position of that kind. */
    static void checkpointAtHead(Drainer node, NodeState state, Position like) {
        WiredNode.withSides(node, (parts, upstream) -> {
            Lease lease = parts.store().acquire(parts.id(), 0, "a test");
            parts.store()
                    .save(lease, null, new Checkpoint("", upstream.changes().head(like), Map.of()));
            parts.store().renew(lease, Report.of(state));
            return lease;
        });
    }

    public static void assertAllEqual(Collection<TableReport> reports) {
        assertThat(reports.stream().filter(report -> report.result() != TableReport.Result.EQUAL))
                .isEmpty();
    }

    /** Such as {@code CHANGED [id=1] [name]} or {@code MISSING [id=2] x3}. */
    static List<String> rows(TableReport report) {
        assertThat(report.result()).as("%s", report).isEqualTo(TableReport.Result.DIFFERS);
        return report.differences().stream()
                .map(row -> row.kind() + " " + row.key() + (row.columns().isEmpty() ? "" : " " + row.columns())
                        + (row.count() == 1 ? "" : " x" + row.count()))
                .toList();
    }
}
