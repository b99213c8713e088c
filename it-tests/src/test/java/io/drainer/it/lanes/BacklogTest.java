package io.drainer.it.lanes;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.NodeId;
import io.drainer.it.check.DocumentedGrants;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.spi.TableSink;
import java.io.IOException;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of a node with small batches, which replicates a {@link Ledger}. */
abstract class BacklogTest extends ReplicationTest {
    private static final String BATCH_ROWS = "drainer.batch.rows";

    Ledger ledger;

    @BeforeEach
    final void createLedger() {
        ledger = new Ledger(upstream, database);
    }

    @AfterEach
    final void restoreBatches() {
        System.clearProperty(BATCH_ROWS);
    }

    /** Brings the downstream up to date, and then makes a backlog that begins with these statements and will meet the gate. */
    final Gate backlog(String... first) throws SQLException {
        WiredNode.catchUp(drainer);
        System.setProperty(BATCH_ROWS, "30");
        drainer.jvmOptions("-D" + BATCH_ROWS + "=30");
        Gate gate = new Gate(downstream, database, ledger.transfers());
        write(first);
        ledger.transfer(Gate.TRANSFERS);
        return gate;
    }

    /** Reads the downstream all the while. */
    final void awaitComplete(WiredNode.Running running) {
        running.await("the last transfer", () -> ledger.audit(downstream) == ledger.transfers());
        ledger.assertComplete(downstream);
    }

    /** Those beside the first. */
    final long furtherLanes() {
        String digest = new NodeId(nodeId).digest();
        return downstream.number(IntStream.range(1, TableSink.MAX_LANES)
                .mapToObj(slot -> "(IS_USED_LOCK('drainer.lane%d.%s') IS NOT NULL)".formatted(slot, digest))
                .collect(joining("+", "SELECT ", "")));
    }

    final long counter(String name) {
        return Long.parseLong(
                downstream.rows("SHOW GLOBAL STATUS LIKE '" + name + "'").get(0).get(1));
    }

    /** Gives the node an account with the documented grants and these limits, and returns its name. */
    @CanIgnoreReturnValue
    final String useAccount(String limits) throws IOException {
        String account = SharedServers.uniqueName("applier");
        downstream.execute("CREATE USER " + account + " " + limits);
        downstream.execute(DocumentedGrants.under("On the downstream", database, account));
        drainer.set("syncer.to.user", account);
        return account;
    }
}
