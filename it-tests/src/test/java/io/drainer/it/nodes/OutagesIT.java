package io.drainer.it.nodes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.ErrorCode;
import io.drainer.state.ResumeState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutagesIT extends NodesTest {
    private static final String ID = "job";
    private static final String[] IMPATIENT_RUN = {"run", "--until-caught-up", "--give-up-after", "1"};
    private static final int CAP = 64 << 10;

    private final TcpProxy toUpstream = TcpProxy.to(upstream);
    private final TcpProxy toDownstream = TcpProxy.to(downstream);
    private Drainer drainer;

    @BeforeEach
    void createNode() {
        drainer = node(ID).upstreamVia(toUpstream).downstreamVia(toDownstream);
        createDatabase("t");
    }

    @AfterEach
    void endOutages() {
        toUpstream.close();
        toDownstream.close();
        downstream.start();
        downstream.execute("SET GLOBAL read_only = OFF");
    }

    @Test
    void aNodeWaitsOutEitherSideAtItsFirstStartAndLater() throws SQLException {
        toUpstream.refuse();
        toDownstream.refuse();
        DrainerProcess process = drainer.set("syncer.relay.max-size", CAP).start("run");
        process.awaitLog("Waiting");
        toDownstream.accept();
        awaitWaitingForTheUpstream(process);
        toUpstream.accept();
        awaitCaughtUp(ID, process);
        DrainerProcess standby = node(ID).start("run", "--standby");

        toUpstream.refuse();
        awaitWaitingForTheUpstream(process);
        write("INSERT INTO t (note) VALUES ('unseen')");
        toUpstream.accept();
        awaitCaughtUp(ID, process);

        try (Connection locker = downstream.connect();
                Statement statement = locker.createStatement()) {
            statement.execute("FLUSH TABLES WITH READ LOCK");
            writeAndAwaitReceipt(drainer, process, "t");
        }
        awaitCaughtUp(ID, process);

        standby.awaitLog("Standing by");
        downstream.kill();
        writeAndAwaitReceipt(drainer, process, "t");
        downstream.start();
        awaitCaughtUp(ID, process);

        downstream.execute("SET GLOBAL super_read_only = ON");
        fillTheRelayLog(process);
        process.await(
                "the lease to run out",
                () -> stored(ID, "renewed_at < UTC_TIMESTAMP(3) - INTERVAL 6 SECOND")
                        .equals("1"));
        // One read from the upstream, of a mebibyte at most, may go beyond the cap.
        assertThat(relayBytes()).isBetween((long) CAP, CAP + (3L << 19));
        downstream.execute("SET GLOBAL read_only = OFF");

        awaitCaughtUp(ID, process);
        process.await("the applied segments to go", () -> relayBytes() < CAP);
        process.await(
                "the outage to be forgotten",
                () -> stored(ID, "CONCAT(state, IFNULL(error, ''))").equals("running"));
        assertThat(stored(ID, "epoch"))
                .as("an owner that could not renew is not dead")
                .isEqualTo("1");
        assertEqualSides();
    }

    private void awaitWaitingForTheUpstream(DrainerProcess process) {
        process.await(
                "the report",
                () -> stored(ID, "CONCAT(state, ' ', error)").matches("(?s)waiting .*:" + toUpstream.port() + ".*"));
    }

    private void fillTheRelayLog(DrainerProcess process) {
        write(Collections.nCopies(100, "INSERT INTO t (note) VALUES (REPEAT('x', 30000))")
                .toArray(String[]::new));
        process.await("a full relay log", () -> relayBytes() >= CAP);
    }

    private long relayBytes() {
        return relaySegments(drainer).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "file"})
    void aNodeThatRestartsWithItsDownstreamDownOutlivesTheBinlog(String store) {
        WiredNode.catchUp(drainer.set("syncer.to.checkpoint.type", store));
        toDownstream.refuse();

        try (WiredNode.Running first = WiredNode.start(drainer)) {
            write("INSERT INTO t (note) VALUES ('second')", "ALTER TABLE t ADD more INT");
            awaitReceipt(first);
            assertThat(first.node().health().report().state()).isEqualTo(NodeState.WAITING);
        }
        upstream.purgeBinlogs();
        toUpstream.refuse();
        try (WiredNode.Running second = WiredNode.start(drainer)) {
            second.await("both outages", () -> second.node().health().failures().get("upstream") > 0);
            toUpstream.accept();
            write("INSERT INTO t (note, more) VALUES ('third', 3)");
            awaitReceipt(second);
            toDownstream.accept();
            awaitCaughtUp(second);
        }
        assertEqualSides();
    }

    @Test
    void aNodeThatCannotStartDoesNotReceiveWhatCameFromItsOwnDownstream() {
        WiredNode.catchUp(drainer);
        toDownstream.refuse();
        // What a node that replicates the other way commits.
        write(
                "CREATE DATABASE tidb_binlog",
                "CREATE TABLE tidb_binlog.drainer_nodes (node_id INT, format_version INT, epoch INT, upstream_id TEXT)",
                "INSERT INTO tidb_binlog.drainer_nodes VALUES (1, 1, 1, '%s')"
                        .formatted(downstream.value("SELECT @@server_uuid")),
                "BEGIN",
                "INSERT INTO t (note) VALUES ('an echo')",
                "UPDATE tidb_binlog.drainer_nodes SET epoch = 2",
                "COMMIT",
                "DROP DATABASE tidb_binlog");

        try (WiredNode.Running running = WiredNode.start(drainer)) {
            running.await(
                    "the echo to be noticed",
                    () -> String.valueOf(running.node().health().report().error())
                            .contains("close a loop"));
        }
    }

    @Test
    void aRelayLogThatWasMadeVoidIsNotFilledFurther() {
        WiredNode.catchUp(drainer);
        WiredNode.with(drainer, node -> new CheckpointEditor(node).set(head()));
        toDownstream.refuse();

        try (WiredNode.Running running = WiredNode.start(drainer)) {
            running.await(
                    "a second attempt", () -> running.node().health().failures().get("start") > 1);
            assertThat(running.node().health().report().received()).isNull();
        }
    }

    @Test
    void checksThatWaitForTheDownstreamDoNotHoldUpReceivingAndAreStillMade() {
        WiredNode.catchUp(drainer);
        toUpstream.refuse();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitCaughtUp(running);
            toDownstream.refuse();
            upstream.execute("SET GLOBAL binlog_format = MIXED");
            toUpstream.accept();
            write("SET SESSION binlog_format = ROW", "INSERT INTO t (note) VALUES ('second')");
            awaitReceipt(running);

            toDownstream.accept();
            assertThat(reason(running.awaitEnd())).hasMessageContaining("binlog_format");
        } finally {
            upstream.execute("SET GLOBAL binlog_format = ROW");
        }
        assertEqualSides();
    }

    @Test
    void aReceiverThatHasStoppedSaysSoWhileTheDownstreamIsStillDown() {
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitCaughtUp(running);
            toDownstream.refuse();
            write("INSERT INTO t (note) VALUES ('second')", "SET SESSION binlog_format = STATEMENT", "DELETE FROM t");
            running.await(
                    "both causes",
                    () -> String.valueOf(running.node().health().report().error())
                            .matches("(?s).*:" + toDownstream.port() + ".*STATEMENT_FORMAT.*"));

            toDownstream.accept();
            assertThat(reason(running.awaitEnd()).code()).isEqualTo(ErrorCode.STATEMENT_FORMAT);
        }
        assertThat(rowsDownstream("t")).isEqualTo(2);
    }

    @Test
    void aCommandThatIsInterruptedBeforeItsGoalDoesNotExitZero() throws IOException {
        toDownstream.refuse();
        Path log = folder.resolve("logs/drainer.log");
        DrainerProcess process = drainer.set("log-file", log).start("recover");
        process.await("a line about the outage", () -> log.toFile().length() > 0);

        process.terminate().expectExit(143);
        assertThat(log).content().contains("before its work was done");
        assertThat(Files.getPosixFilePermissions(log))
                .as("the rights to a log, whose messages can quote rows")
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void recoverMissesWhatOnlyTheDataDirKnowsOfUntilTheSegmentIsPutBack() throws IOException {
        WiredNode.catchUp(drainer);
        toDownstream.refuse();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            write("INSERT INTO t (note) VALUES ('second')");
            awaitReceipt(running);
        }
        toDownstream.accept();
        Path segment = Iterables.getLast(relaySegments(drainer));
        Path aside = Files.move(segment, folder.resolve(segment.getFileName()));

        Path relay = segment.getParent().resolveSibling("epoch-3");
        assertThat(reason(WiredNode.recover(drainer))).hasMessageContaining("ends before that");
        assertThat(reason(WiredNode.recover(drainer))).hasMessageContainingAll(relay.toString(), "segments there");

        Files.move(aside, relay.resolve(segment.getFileName()));
        assertThat(WiredNode.recover(drainer)).isInstanceOf(Outcome.Done.class);
        assertEqualSides();
    }

    @Test
    void recoverFailsForADownstreamThatMayBeAhead() {
        WiredNode.catchUp(drainer);
        WiredNode.with(
                drainer,
                node -> new CheckpointEditor(node)
                        .replace(old -> ResumeState.of(node.id(), old.orElseThrow())
                                .withReplay(new ResumeState.ReplayWindow(null))));

        assertThat(reason(WiredNode.recover(drainer))).hasMessageContaining("in doubt");
    }

    /** Leaves a dead node whose relay log is ahead of its checkpoint. */
    private void receiveWithoutApplyingAndDie() {
        DrainerProcess process = drainer.start("run");
        awaitCaughtUp(ID, process);
        toDownstream.refuse();
        writeAndAwaitReceipt(drainer, process, "t");
        process.kill();
        toDownstream.accept();
        assertThat(rowsDownstream("t")).isEqualTo(1);
    }

    @Test
    void recoverAppliesWhatWasReceivedAndNoOfflineCommandDialsTheUpstream() throws IOException {
        receiveWithoutApplyingAndDie();
        int dialled = toUpstream.connectionsAccepted();
        String checkpoint = stored(ID, "position");

        drainer.set("data-dir", folder.resolve("elsewhere"));
        assertThat(drainer.run("recover").expectExit(3).stderr()).contains("has never run", "recover on that machine");
        // As if the node had been able to report before it ended.
        downstream.execute("UPDATE tidb_binlog.drainer_leases SET state = 'stopped', received = '"
                + upstream.gtidExecuted() + "'");
        assertThat(drainer.run("recover").expectExit(1).stderr()).contains("ends before that");
        drainer.set("data-dir", drainer.defaultDataDir());

        assertThat(drainer.replicate(database, "another")
                        .run("recover")
                        .expectExit(3)
                        .stderr())
                .contains("other filters");
        assertThat(stored(ID, "position")).isEqualTo(checkpoint);

        String reached = drainer.replicate(database)
                .run("recover")
                .expectExit(0)
                .stdout()
                .strip();
        assertThat(Position.parse(reached)).isEqualTo(Position.parse(upstream.gtidExecuted()));
        assertEqualSides();
        DrainerProcess show = drainer.start("checkpoint", "show");
        assertThat(status(drainer).get(ID).get("position").asText()).isEqualTo(reached);
        assertThat(show.awaitExit().expectExit(0).stdout()).contains(reached, database + ".t");
        assertThat(toUpstream.connectionsAccepted()).isEqualTo(dialled);
    }

    @Test
    void withTheUpstreamDeadRunAppliesItsRelayLogAndThenGivesUp() {
        receiveWithoutApplyingAndDie();
        toUpstream.refuse();

        assertThat(drainer.run(IMPATIENT_RUN).expectExit(1).stderr())
                .contains("Waiting", "gave up after 1 s", ":" + toUpstream.port());
        assertEqualSides();

        // Then on a downstream that is dead, and on one that takes every row but never the checkpoint.
        toUpstream.accept();
        toDownstream.refuse();
        write("INSERT INTO t (note) VALUES ('never committed')");
        downstream.execute("CREATE TRIGGER tidb_binlog.stuck BEFORE UPDATE ON tidb_binlog.drainer_nodes FOR EACH ROW"
                + " IF NEW.position <> OLD.position THEN SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1290; END IF");
        DrainerProcess cutOff = drainer.start(IMPATIENT_RUN);
        assertThat(node(ID).run(IMPATIENT_RUN).expectExit(1).stderr()).contains("gave up after 1 s", "error 1290");
        assertThat(cutOff.awaitExit().expectExit(1).stderr()).contains("gave up after 1 s", ":" + toDownstream.port());
    }

    @Test
    void aDamagedRelayLogIsReportedByRecoverAndFetchedAgainByRun() throws IOException {
        receiveWithoutApplyingAndDie();
        Path segment = Iterables.getLast(relaySegments(drainer));
        Files.writeString(
                segment, Files.readString(segment, ISO_8859_1).replace("after marker", "AFTER marker"), ISO_8859_1);

        assertThat(drainer.run("recover").expectExit(1).stderr())
                .contains("RELAY_UNUSABLE", segment.getFileName() + " fails its checksum");
        assertThat(rowsDownstream("t")).isEqualTo(2);

        drainer.catchUp();
        assertEqualSides();
    }
}
