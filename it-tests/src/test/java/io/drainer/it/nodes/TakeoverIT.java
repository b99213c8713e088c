package io.drainer.it.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.Transfers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TakeoverIT extends NodesTest {
    private static final String ID = "job";

    @Test
    void aLiveOwnerKeepsItsNodeAndAKilledOrFrozenOneLosesIt() throws SQLException {
        List<Drainer> machines = List.of(node(ID), node(ID), node(ID));
        createDatabase("t");
        Transfers.createTables(upstream, database, false);
        DrainerProcess owner = machines.get(0).start("run");
        awaitCaughtUp(ID, owner);
        DrainerProcess standby = machines.get(1).start("run", "--standby");
        assertRivalsAreRefused(machines.get(0), owner);
        standby.awaitLog("Standing by");
        assertThat(stored(ID, "epoch")).isEqualTo("1");

        DrainerProcess lastStandby;
        try (Transfers transfers = new Transfers(upstream, database, 1)) {
            owner.await("transfers", () -> rowsDownstream("journal") > 0 && transfers.committed() > 50);
            owner.kill();
        }
        awaitTakeover("killed", standby);
        lastStandby = machines.get(2).start("run", "--standby");
        lastStandby.awaitLog("Standing by");

        freezeWithItsCheckpointLocked(standby);
        awaitTakeover("frozen", lastStandby);
        lastStandby.terminate().expectExit(0);
        assertEqualSides();

        // With the successor gone, any change is the thawed process's.
        String before = stored(ID, "CONCAT_WS(' ', position, parts, updated_at, state, owner, renewed_at)");
        long rows = rowsDownstream("t");
        write("INSERT INTO t (note) VALUES ('for nobody')");
        standby.thaw();
        assertThat(standby.awaitExit().expectExit(1).stderr()).contains("FENCED");
        assertThat(stored(ID, "CONCAT_WS(' ', position, parts, updated_at, state, owner, renewed_at)"))
                .isEqualTo(before);
        assertThat(rowsDownstream("t")).isEqualTo(rows);
    }

    private void assertRivalsAreRefused(Drainer drainer, DrainerProcess owner) {
        DrainerProcess recover = drainer.start("recover");
        for (DrainerProcess rival : List.of(recover, drainer.start("run"), drainer.start("checkpoint", "remove"))) {
            assertThat(rival.awaitExit().expectExit(3).stderr()).contains("NODE_IN_USE", "pid " + owner.pid());
        }
        assertThat(recover.stdout()).contains("running", "position: " + stored(ID, "position"));
    }

    /** The worst moment: its open transaction holds the very row that the new epoch goes in. */
    private void freezeWithItsCheckpointLocked(DrainerProcess process) throws SQLException {
        try (Connection blocker = downstream.connect()) {
            blocker.setAutoCommit(false);
            Queries.text(blocker, "SELECT epoch FROM tidb_binlog.drainer_nodes FOR UPDATE");
            write("INSERT INTO t (note) VALUES ('in flight')");
            process.await(
                    "the save to wait for the lock",
                    () -> !downstream
                            .column(
                                    "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'UPDATE tidb_binlog.drainer_nodes%'")
                            .isEmpty());
            process.freeze();
            blocker.rollback();
        }
    }

    /** Prints the time, which depends too much on the machine to be asserted. */
    private void awaitTakeover(String fate, DrainerProcess successor) {
        long start = System.nanoTime();
        write("INSERT INTO t (note) VALUES ('for the successor')");
        awaitCaughtUp(ID, successor);
        System.out.printf(
                "The standby of a %s owner had caught up after %.1f s%n", fate, (System.nanoTime() - start) / 1e9);
        assertThat(stored(ID, "owner")).endsWith("pid " + successor.pid());
    }
}
