package io.drainer.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.drainer.app.config.Configuration;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.Verification;
import io.drainer.engine.verify.Verifier;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.it.fixture.Drainer;
import io.drainer.mapping.Filter;
import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.ddl.MySqlDialect;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the comparison of {@code verify} in this JVM, with chunks and a memory limit that a test can reach. */
final class InProcess {
    private InProcess() {}

    /** By the table's downstream name, without its database. */
    static Map<String, TableReport> verify(Drainer node, int chunkRows) {
        return Maps.uniqueIndex(
                verify(node, chunkRows, 64 << 20), report -> report.table().table());
    }

    static List<TableReport> verify(Drainer node, int chunkRows, long logBytes) {
        Configuration configuration = Configuration.read(node.writeConfig(), Map.of());
        try (CheckpointStore store = configuration.checkpoint().open();
                ProgressBar progress = ProgressBar.start("Verifying", line -> {})) {
            return Verifier.run(
                    new Verification(
                            new NodeWatch(configuration.nodeId(), store, new MySqlSource(configuration.source())),
                            new Filter(configuration.filter(), new MySqlDialect()),
                            configuration.source().endpoint(),
                            configuration.downstream().server().orElseThrow(),
                            configuration.partialColumns(),
                            Set.of(),
                            4,
                            Duration.ofMinutes(1),
                            chunkRows,
                            logBytes),
                    progress);
        }
    }

    /** Leaves the store as a node does that has applied everything, for a test that fills both sides itself. */
    static void checkpointAtHead(Drainer node, NodeState state) {
        Configuration configuration = Configuration.read(node.writeConfig(), Map.of());
        try (CheckpointStore store = configuration.checkpoint().open()) {
            Lease lease = store.acquire(configuration.nodeId(), 0, "a test");
            Position head = new MySqlSource(configuration.source()).head(GtidSet.EMPTY);
            store.save(lease, null, new Checkpoint("", head, Map.of()));
            store.renew(lease, Report.of(state));
        }
    }

    static void assertAllEqual(Collection<TableReport> reports) {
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
