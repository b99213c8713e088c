package io.drainer.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.DrainerException;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The downstream, or the store, goes back in time. Where the node stops, each remedy of its message is tried. */
class RestoresIT extends NodesTest {
    private static final String STORE = "tidb_binlog";

    private final String id = SharedServers.uniqueName("job");
    private final TcpProxy link = TcpProxy.to(downstream);
    private Drainer drainer;

    enum Store {
        DOWNSTREAM,
        FILE,
        OTHER_SERVER
    }

    @BeforeEach
    void createNode() {
        drainer = node(id).downstreamVia(link);
        createDatabase("t");
        write("CREATE TABLE journal (n INT)", "INSERT INTO journal VALUES (1)");
    }

    @AfterEach
    void closeLink() {
        link.close();
    }

    private void keepCheckpointIn(Store store) {
        switch (store) {
            case DOWNSTREAM -> {}
            case FILE -> drainer.set("syncer.to.checkpoint.type", "file");
            case OTHER_SERVER ->
                drainer.set("syncer.to.checkpoint.type", "mysql")
                        .set("syncer.to.checkpoint.host", otherUpstream.host())
                        .set("syncer.to.checkpoint.port", otherUpstream.port())
                        .set("syncer.to.checkpoint.user", MySqlServer.USER);
        }
    }

    private Backup catchUpAndBackUp(Store store) {
        keepCheckpointIn(store);
        WiredNode.catchUp(drainer);
        return new Backup(downstream, database, STORE);
    }

    /** Work that can be neither left out nor repeated unnoticed. */
    private void work() {
        write("INSERT INTO journal VALUES (2)", "ALTER TABLE t ADD more INT", "UPDATE t SET more = 1");
    }

    private void restoreWhileDown(Backup backup) {
        link.refuse();
        backup.restore();
        link.accept();
    }

    private void setCheckpoint(Position position) {
        WiredNode.with(drainer, node -> new CheckpointEditor(node).set(position));
    }

    @ParameterizedTest
    @EnumSource
    void anIdleNodeMakesUpForARestoreToBeforeItsOwnStart(Store store) {
        Backup backup = catchUpAndBackUp(store);
        work();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitCaughtUp(running);
            restoreWhileDown(backup);

            running.await("the lost row", () -> rowsDownstream("journal") == 2);
            awaitCaughtUp(running);
        }
        assertEqualSides();
    }

    @ParameterizedTest
    @EnumSource(names = {"DOWNSTREAM", "FILE"})
    void anIdleNodeNoticesALossThatEndsNoConnection(Store store) {
        Backup backup = catchUpAndBackUp(store);
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            write("INSERT INTO journal VALUES (2)");
            awaitCaughtUp(running);
            downstream.execute(
                    "BEGIN",
                    "DELETE FROM " + database + ".journal WHERE n = 2",
                    (store == Store.FILE
                                    ? "UPDATE tidb_binlog.drainer_marks new, %s.drainer_marks old SET new.stamp = old.stamp, new.checkpoint = old.checkpoint"
                                    : "UPDATE tidb_binlog.drainer_nodes new, %s.drainer_nodes old SET new.position = old.position, new.parts = old.parts")
                            .formatted(backup.copyOf(STORE)),
                    "COMMIT");

            running.await("the lost row", () -> rowsDownstream("journal") == 2);
        }
        assertEqualSides();
    }

    @Test
    void anOwnerGivesWayToWhoeverGetsItsEpochAgainAfterARestore() {
        Backup backup = catchUpAndBackUp(Store.DOWNSTREAM);
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitCaughtUp(running);
            link.refuse();
            backup.restore();
            WiredNode.with(node(id), other -> other.store().acquire(other.id(), 1, "a standby"));
            link.accept();

            assertThat(reason(running.awaitEnd())).hasMessageContaining("FENCED");
        }
        assertThat(stored(id, "CONCAT_WS(' ', epoch, owner, state = 'failed')")).isEqualTo("2 a standby 0");
    }

    @Test
    void aStoppedNodeFollowsWhicheverOfDownstreamAndStoreHasGoneBack() {
        Backup rows = catchUpAndBackUp(Store.OTHER_SERVER);
        Backup checkpoint = new Backup(otherUpstream, STORE);
        Position backedUp = head();
        work();
        WiredNode.catchUp(drainer);

        checkpoint.restore();
        WiredNode.catchUp(drainer);
        assertEqualSides();

        rows.restore();
        assertThat(WiredNode.check(drainer).start().state().progress().position())
                .isEqualTo(backedUp);
        WiredNode.catchUp(drainer);
        assertEqualSides();

        rows.restore();
        var last = WiredNode.with(drainer, node -> new CheckpointEditor(node).remove());
        assertThat(last).as("where a renamed node has to start").contains(backedUp);
    }

    @ParameterizedTest
    @EnumSource(names = {"DOWNSTREAM", "FILE"})
    void aRestoreThatLacksTheNodeStopsItUntilThePositionIsStated(Store store) {
        Backup withoutTheNode = new Backup(downstream, STORE);
        Backup backup = catchUpAndBackUp(store);
        Position backedUp = head();
        work();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitCaughtUp(running);
            link.refuse();
            backup.restore();
            restoreWhileDown(withoutTheNode);

            assertThat(reason(running.awaitEnd()))
                    .hasMessageContainingAll("CHECKPOINT_UNUSABLE", "restored", "checkpoint set");
        }
        assertThat(WiredNode.refusal(drainer)).hasMessageContaining("checkpoint set");

        setCheckpoint(backedUp);
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void withThePositionUnknownARecopyAlsoDropsWhatTheUpstreamHasDropped() {
        Backup withoutTheNode = new Backup(downstream, STORE);
        catchUpAndBackUp(Store.FILE);
        work();
        write("DROP TABLE journal", "CREATE TABLE later (n INT)");
        withoutTheNode.restore();
        assertThat(WiredNode.refusal(drainer)).hasMessageContainingAll("has no mark", "drainer recopy");

        setCheckpoint(head());
        drainer.run("recopy", database + ".*").expectExit(0);
        assertEqualSides();
    }

    @Test
    void aRestoreToBeforeAChangeOfTheFilterNeedsTheAddedTablesCopied() {
        String added = SharedServers.uniqueName("added");
        upstream.execute("CREATE DATABASE " + added, "CREATE TABLE " + added + ".t (n INT) SELECT 1 AS n");
        catchUpAndBackUp(Store.FILE);
        Backup backup = new Backup(downstream, database, added, STORE);
        Position backedUp = head();
        work();
        WiredNode.catchUp(drainer.replicate(database, added));
        backup.restore();
        assertThat(WiredNode.refusal(drainer))
                .hasMessageContainingAll("other filters", "checkpoint set " + backedUp, "recopy");

        setCheckpoint(backedUp);
        WiredNode.recopy(drainer, new TableName(added, "t"));
        WiredNode.catchUp(drainer);
        assertEqualSides();
        assertThat(downstream.column("SELECT n FROM " + added + ".t")).containsExactly("1");
    }

    @Test
    void rowsThatNoRollbackUndidAreWrittenAgainAfterARestore() {
        write("CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM");
        Backup backup = catchUpAndBackUp(Store.FILE);
        downstream.execute("INSERT INTO " + database + ".plain VALUES (3)");
        write("INSERT INTO plain VALUES (1), (2), (3)");
        assertThat(reason(WiredNode.run(drainer))).hasMessageContaining("ROW_DUPLICATE");

        backup.restore();
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void aStoreThatIsRestoredToBeforeItsFirstMarkRepeatsNoRowsAndNoCopy() {
        catchUpAndBackUp(Store.OTHER_SERVER);
        otherUpstream.execute("UPDATE tidb_binlog.drainer_nodes SET parts = JSON_REMOVE(parts, '$.mark')");
        WiredNode.recopy(drainer, new TableName(database, "t"));
        Backup checkpoint = new Backup(otherUpstream, STORE);
        work();
        WiredNode.catchUp(drainer);
        downstream.execute("INSERT INTO " + database + ".t (note) VALUES ('lost by another copy')");

        checkpoint.restore();
        WiredNode.catchUp(drainer);
        assertThat(rowsDownstream("journal")).isEqualTo(2);
        assertThat(rowsDownstream("t")).isEqualTo(2);
    }

    @Test
    void theTransactionThatARestoreHasUndoneCanBeSkipped() {
        Backup backup = catchUpAndBackUp(Store.FILE);
        write("DROP TABLE journal");
        Position drop = Position.parse(upstream.gtidExecuted().replaceFirst(":1-", ":"));
        WiredNode.catchUp(drainer);
        backup.restore();

        WiredNode.with(drainer, node -> new CheckpointEditor(node).skip(drop));
        WiredNode.catchUp(drainer);
        assertThat(rowsDownstream("journal")).isOne();
    }

    @Test
    void aLostCheckpointFileIsNoFirstStart() throws IOException {
        catchUpAndBackUp(Store.FILE);
        Position reached = head();
        work();
        MoreFiles.deleteRecursively(drainer.defaultDataDir(), RecursiveDeleteOption.ALLOW_INSECURE);
        assertThat(WiredNode.refusal(drainer)).hasMessageContainingAll("left its mark", reached.toString());

        setCheckpoint(reached);
        WiredNode.catchUp(drainer);
        assertEqualSides();

        link.refuse();
        WiredNode.with(drainer, node -> new CheckpointEditor(node).remove());
        link.accept();
        assertThat(WiredNode.refusal(drainer)).hasMessageContainingAll("left its mark", "checkpoint remove");

        WiredNode.with(drainer, node -> new CheckpointEditor(node).remove());
        downstream.execute("DROP DATABASE " + database);
        WiredNode.catchUp(drainer.startAt("snapshot"));
        assertEqualSides();
    }

    @Test
    void anAccountThatCannotKeepTheMarkIsToldWhatToGrant() {
        downstream.execute("CREATE USER " + id, "GRANT ALL ON " + database + ".* TO " + id);
        keepCheckpointIn(Store.FILE);
        DrainerException refusal = WiredNode.refusal(drainer.set("syncer.to.user", id));

        String grant = "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON tidb_binlog.*";
        assertThat(refusal).hasMessageContaining(grant);
        downstream.execute(grant + " TO " + id);
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }
}
