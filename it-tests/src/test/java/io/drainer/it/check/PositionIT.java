package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.spi.check.CheckName.CONFIGURED_START;
import static io.drainer.spi.check.CheckName.IDENTITY;
import static io.drainer.spi.check.CheckName.POSITION;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.engine.node.StartFinder;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code check} and {@code run} agree on the start, and judge the one that will really be used. */
@Timeout(180)
class PositionIT extends PositionScenario {

    @EachWay
    void onlyTheCheckpointCounts(String backend, boolean gtid) {
        configure(backend, gtid);
        String configured = now();
        write(primary);
        WiredNode.catchUp(drainer);
        primary.execute(
                "CREATE DATABASE " + database + "_filtered", "CREATE TABLE " + database + "_filtered.t (id INT)");
        primary.execute("INSERT INTO " + database + "_filtered.t VALUES (1)", "FLUSH BINARY LOGS");
        WiredNode.catchUp(drainer);
        purge();

        assertVerdict(passes("checkpoint", now()), CONFIGURED_START, PASS, configured, "outdated and unused");

        String stored = now();
        write(primary);
        assertVerdict(check(now(), stored), CONFIGURED_START, WARN, "ahead of", "checkpoint set");

        assertCatchesUpWith(primary);

        stored = now();
        String missing = write(primary);
        primary.execute("FLUSH BINARY LOGS");
        purge();
        drainer.startAt(now());
        assertRefused(
                ErrorCode.POSITION_PURGED,
                "purged",
                gtid ? "received: " + missing : stored + " up to",
                "checkpoint set");
        assertThat(storedPosition()).contains(stored);
    }

    private CheckReport check(String configured, String stored) {
        drainer.startAt(configured);
        return passes("checkpoint", stored);
    }

    @EachWay
    void theRelayLogCoversAPurge(String backend, boolean gtid) {
        configure(backend, gtid);
        String stored = now();
        downstream.execute("ALTER DATABASE " + database + " READ ONLY = 1");
        write(primary);
        primary.execute("FLUSH BINARY LOGS");
        Position head = Position.parse(now());
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> running.parts()
                                    .store()
                                    .checkpoint(running.parts().id())
                                    .isPresent()
                            && new StartFinder(running.parts(), running.upstream())
                                    .findStart()
                                    .receiveFrom()
                                    .position()
                                    .covers(head));
        }
        downstream.execute("ALTER DATABASE " + database + " READ ONLY = 0");
        purge();

        assertThat(storedPosition()).contains(stored);
        passes("relay", now());
        write(primary);
        assertCatchesUpWith(primary);
    }

    @ParameterizedTest(name = "{0} store, by GTID: {1}")
    @CsvSource({"mysql,false", "file,true"})
    void aFirstStartNeedsOnlyWhatFollowsIt(String backend, boolean gtid) {
        configure(backend, gtid);
        String configured = now();
        String missing = write(primary);
        primary.execute("FLUSH BINARY LOGS");
        purge();
        assertRefused(
                ErrorCode.POSITION_PURGED, "purged", gtid ? "received: " + missing : configured + " up to", "`start`");
        assertThat(storedPosition()).isEmpty();

        downstream.execute("INSERT INTO " + database + ".t VALUES (1)");
        setGtidModes(gtid ? List.of() : List.of("ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF"));
        try {
            for (String start : gtid ? List.of("earliest", "latest") : List.of("earliest", "latest", "offset")) {
                drainer.startAt(start.equals("offset") ? now() : start);
                WiredNode.catchUp(drainer);
                String stored = now();
                write(primary);
                passes("checkpoint", stored);
                assertCatchesUpWith(primary);
                var unused = WiredNode.with(drainer, node -> new CheckpointEditor(node).remove());
            }
        } finally {
            setGtidModes(gtid ? List.of() : List.of("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"));
        }
    }

    @ParameterizedTest(name = "{0} store, by GTID: {1}")
    @CsvSource({"mysql,true", "file,false"})
    void aReplicaTakesOverOnlyByGtidAndOnceItHasAll(String backend, boolean gtid) {
        configure(backend, gtid);
        createTable(replica);
        reset(replica);
        replica.execute("SET GLOBAL gtid_purged = '" + primary.gtidExecuted() + "'");
        String applied = write(primary);
        WiredNode.catchUp(drainer);
        String stored = now();
        drainer.set("source.port", replica.port());
        if (gtid) {
            assertRefused(ErrorCode.WRONG_UPSTREAM, "already holds: " + applied, "lagging replica");
        }

        replica.execute(
                "SET sql_log_bin = 0",
                "INSERT INTO " + database + ".t VALUES (1)",
                "SET GLOBAL gtid_purged = '+" + applied + "'");
        write(replica);
        if (gtid) {
            assertVerdict(passes("checkpoint", stored), IDENTITY, PASS, "promoted replica");
            assertCatchesUpWith(replica);
        } else {
            CheckReport report =
                    assertRefused(ErrorCode.WRONG_UPSTREAM, "even on a promoted replica", "checkpoint set");
            assertVerdict(report, IDENTITY, FAIL, primary.value("SELECT @@server_uuid"));
        }

        MySqlServer followed = gtid ? replica : primary;
        drainer.set("source.port", followed.port());
        reset(followed);
        assertRefused(
                ErrorCode.WRONG_UPSTREAM,
                "lacks",
                gtid ? followed.value("SELECT @@server_uuid") : stored,
                "checkpoint set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void aCheckpointThatCannotBeReadIsNeverAFirstStart(String backend) throws IOException {
        configure(backend, true);
        Checkpoint newer =
                new Checkpoint("", Position.parse(now()), Map.of("from-the-future", new Checkpoint.Part(1, "")));
        var unused = WiredNode.with(drainer, node -> {
            Lease lease = node.store().acquire(node.id(), 0, "a later release");
            node.store().save(lease, null, newer);
            node.store().renew(lease, Report.of(NodeState.STOPPED));
            return lease;
        });
        assertThat(assertRefused(ErrorCode.CHECKPOINT_UNUSABLE, "from-the-future")
                        .start())
                .isNull();

        String ours = " WHERE node_id = '" + nodeId + "'";
        try {
            if (backend.equals("mysql")) {
                downstream.execute("UPDATE tidb_binlog.drainer_nodes SET parts = NULL, position = 'garbage'" + ours);
            } else {
                for (Path file : MoreFiles.fileTraverser()
                        .breadthFirst(drainer.defaultDataDir().resolve("checkpoints"))) {
                    if (file.endsWith("checkpoint.json")) {
                        Files.writeString(file, "garbage");
                    }
                }
            }
            assertThat(assertRefused(ErrorCode.CHECKPOINT_UNUSABLE).start()).isNull();
        } finally {
            if (backend.equals("mysql")) {
                downstream.execute("UPDATE tidb_binlog.drainer_nodes SET position = '" + now() + "'" + ours);
            }
        }
    }

    @Test
    void anUnreachableStoreFailsTheCheckAndIsWaitedFor() {
        configure("mysql", true);
        try (TcpProxy store = TcpProxy.to(downstream)) {
            drainer.set("syncer.to.checkpoint.host", downstream.host()).set("syncer.to.checkpoint.port", store.port());
            store.refuse();
            CheckReport report = WiredNode.check(drainer);
            assertVerdict(report, POSITION, FAIL, "unavailable");
            assertThat(report.start()).isNull();

            write(primary);
            Position head = Position.parse(now());
            try (WiredNode.Running running = WiredNode.start(drainer)) {
                await().pollDelay(Duration.ofMillis(300))
                        .until(() -> !running.outcome().isDone());
                store.accept();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> storedPosition().equals(Optional.of(head.toString())));
            }
        }
    }

    @Test
    void theJarRestartsPastAPurgedStartAndRefusesAPurgedCheckpoint() throws IOException {
        configure("mysql", true);
        write(primary);
        WiredNode.catchUp(drainer);
        primary.execute("FLUSH BINARY LOGS");
        purge();

        JsonNode report = new ObjectMapper()
                .readTree(drainer.run("check", "--json").expectExit(0).stdout());
        assertThat(report.get("start")).hasToString("{\"origin\":\"checkpoint\",\"position\":\"" + now() + "\"}");
        assertThat(drainer.catchUp().stderr()).contains("(from the checkpoint)", "outdated and unused");

        String missing = write(primary);
        primary.execute("FLUSH BINARY LOGS");
        purge();
        assertThat(drainer.run("run").expectExit(3).stderr()).contains("purged", missing);
    }

    @ParameterizedTest(name = "{0} store, by GTID: {1}")
    @CsvSource({"mysql,true", "file,false"})
    void aPurgeDuringAnOutageStopsTheRunningNode(String backend, boolean gtid) {
        configure(backend, gtid);
        try (TcpProxy link = TcpProxy.to(primary);
                WiredNode.Running running = WiredNode.start(drainer.upstreamVia(link))) {
            write(primary);
            await().atMost(Duration.ofMinutes(1)).until(() -> !ids(downstream).isEmpty());
            link.refuse();
            write(primary);
            primary.execute("FLUSH BINARY LOGS");
            purge();
            write(primary);
            link.accept();

            assertThat(running.outcome().join())
                    .isInstanceOfSatisfying(
                            Outcome.Stopped.class,
                            stopped -> assertThat(stopped.reason().code()).isEqualTo(ErrorCode.POSITION_PURGED));
        }
        assertThat(ids(downstream)).containsExactly("1");
    }
}
