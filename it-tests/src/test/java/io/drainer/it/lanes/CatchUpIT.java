package io.drainer.it.lanes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.NodeState;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.QueryProxy;
import io.drainer.it.fixture.TcpProxy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A catch-up on several lanes, as the downstream's other users meet it. */
final class CatchUpIT extends BacklogTest {
    @Test
    void aReaderSeesWholeTransactionsInOrderAndAnIdleNodeHoldsOneLane() throws SQLException, IOException {
        useAccount("");
        try (TcpProxy link = TcpProxy.to(downstream);
                Gate gate = backlog()) {
            ledger.transfer(600);
            link.delay(Duration.ofMillis(1));
            try (WiredNode.Running running = WiredNode.start(drainer.downstreamVia(link))) {
                running.await("several lanes", gate::holdsSeveralLanes);
                assertThat(furtherLanes()).isPositive();
                long aborted = counter("Aborted_clients");

                List<Integer> seen = new ArrayList<>(List.of(ledger.audit(downstream)));
                gate.open();
                while (Iterables.getLast(seen) < ledger.transfers()
                        && !running.outcome().isDone()) {
                    seen.add(ledger.audit(downstream));
                }
                assertThat(seen).isSorted().endsWith(ledger.transfers());
                ledger.assertComplete(downstream);

                running.await("one lane", () -> furtherLanes() == 0);
                assertThat(counter("Aborted_clients")).isEqualTo(aborted);
            }
        }
        assertEqualSides();
    }

    /** A node drops its first connections however it stops, so a run on one lane gives the measure. */
    @Test
    void aStopAmidABacklogAbortsNoFurtherLane() throws SQLException, IOException {
        String account = useAccount("");
        try (Gate gate = backlog()) {
            long before = abortedOnceGone(account);
            try (WiredNode.Running running = WiredNode.start(drainer)) {
                running.await("several lanes", gate::holdsSeveralLanes);
                running.node().requestStop();
                gate.open();
                assertThat(running.awaitEnd()).isInstanceOf(Outcome.Done.class);
            }
            long withLanes = abortedOnceGone(account) - before;

            WiredNode.catchUp(drainer.set("syncer.worker-count", 1));

            assertThat(abortedOnceGone(account) - before - withLanes).isEqualTo(withLanes);
            ledger.assertComplete(downstream);
        }
    }

    private long abortedOnceGone(String account) {
        Polling.until(
                () -> !downstream
                        .column("SELECT user FROM information_schema.processlist")
                        .contains(account),
                () -> "connections of " + account + " are left");
        return counter("Aborted_clients");
    }

    /** The journal is what a batch writes last, so the oldest batch meets the lock while later ones hold theirs. */
    @ParameterizedTest
    @ValueSource(strings = {"SELECT * FROM journal FOR UPDATE", "LOCK TABLES journal READ"})
    void laterBatchesLetGoOfTheirRowsWhileAUserHoldsUpAnEarlierOne(String lock) throws SQLException {
        try (Gate gate = backlog();
                WiredNode.Running running = WiredNode.start(drainer)) {
            running.await("several lanes", gate::holdsSeveralLanes);
            long rollbacks = counter("Com_rollback");
            try (Connection user = downstream.connect()) {
                execute(user, "USE " + database, "BEGIN", lock);
                int applied = ledger.audit(downstream);
                gate.open();
                running.await("a batch to give way", () -> counter("Com_rollback") > rollbacks);
                assertThat(ledger.audit(downstream)).isEqualTo(applied);
            }
            awaitComplete(running);
        }
    }

    /** The ALTER waits for the open lanes, and every lane that has yet to write the table waits for the ALTER. */
    @Test
    void aUsersAlterGetsItsTurn() throws SQLException {
        try (Gate gate = backlog();
                WiredNode.Running running = WiredNode.start(drainer)) {
            running.await("several lanes", gate::holdsSeveralLanes);
            CompletableFuture<Void> alter =
                    CompletableFuture.runAsync(() -> tamper("ALTER TABLE entries ADD KEY (shift)"));
            running.await(
                    "the ALTER to wait",
                    () -> downstream
                            .column("SELECT state FROM information_schema.processlist")
                            .contains("Waiting for table metadata lock"));
            gate.open();
            alter.join();
            awaitComplete(running);
        }
    }

    @Test
    @Tag("long")
    void aLockThatOutlastsTheServersPatienceIsWaitedOut() throws SQLException {
        try (Gate gate = backlog();
                WiredNode.Running running = WiredNode.start(drainer)) {
            running.await("several lanes", gate::holdsSeveralLanes);
            running.await(
                    "an outage",
                    () -> String.valueOf(running.node().health().report().error())
                            .contains("Lock wait timeout"));
            assertThat(furtherLanes()).isZero();
            gate.open();
            awaitComplete(running);
        }
    }

    /** The numbers that the ALTER gives out are not logged, so the table is copied, once the upstream lets the node read it. */
    @Test
    void aCopyAmidABacklogGetsTheLanesConnections() throws SQLException {
        try (Gate gate = backlog();
                WiredNode.Running running = WiredNode.start(drainer)) {
            running.await("several lanes", gate::holdsSeveralLanes);
            write("ALTER TABLE journal ADD id SERIAL");
            try (Connection user = upstream.connect()) {
                execute(user, "LOCK TABLES " + database + ".journal WRITE");
                gate.open();
                running.await("the copy", () -> running.node().health().report().state() == NodeState.COPYING);
                running.await("one lane", () -> furtherLanes() == 0);
            }
            running.await("its end", () -> running.node().health().report().state() == NodeState.RUNNING);
        }
        assertEqualSides();
    }

    /** The node sets the params again after DDL. */
    @Test
    void lanesReadCommittedRowsWhateverTheParamsSay() throws SQLException {
        drainer.set("syncer.to.params.transaction_isolation", "SERIALIZABLE");
        try (Gate gate = backlog("ALTER TABLE entries COMMENT 'altered'");
                WiredNode.Running running = WiredNode.start(drainer)) {
            running.await("several lanes", gate::holdsSeveralLanes);
            assertThat(
                            downstream.column(
                                    "SELECT trx_isolation_level FROM information_schema.innodb_trx WHERE trx_rows_modified > 0"))
                    .hasSizeGreaterThan(1)
                    .containsOnly("READ COMMITTED");
            gate.open();
            awaitComplete(running);
        }
    }

    @Test
    void aDownstreamThatLogsStatementsPassesTheCheckAndTakesTheBacklog() throws SQLException {
        downstream.execute("SET GLOBAL binlog_format = STATEMENT");
        try {
            backlog().open();
            WiredNode.catchUp(drainer);
            ledger.assertComplete(downstream);
        } finally {
            downstream.execute("SET GLOBAL binlog_format = ROW");
        }
    }

    /** The first connection keeps the format that it began with, and new lanes get the other. */
    @Test
    @Tag("long")
    void soDoesOneThatBeginsToWhileTheNodeRuns() throws SQLException {
        backlog().open();
        try (WiredNode.Running running = WiredNode.start(drainer)) {
            awaitComplete(running);
            running.await("one lane", () -> furtherLanes() == 0);
            downstream.execute("SET GLOBAL binlog_format = STATEMENT");
            try (Connection user = downstream.connect()) {
                execute(user, "LOCK TABLES " + database + ".journal READ");
                ledger.transfer(Gate.TRANSFERS);
            }
            awaitComplete(running);
        } finally {
            downstream.execute("SET GLOBAL binlog_format = ROW");
        }
    }

    @Test
    void anAccountWithNoConnectionToSpareAppliesOnOneLane() throws SQLException, IOException {
        useAccount("WITH MAX_USER_CONNECTIONS 7");
        backlog().open();
        try (QueryProxy proxy = new QueryProxy(Function::identity, downstream);
                WiredNode.Running running = WiredNode.start(
                        drainer.set("syncer.to.port", proxy.endpoint().port()))) {
            awaitComplete(running);
            assertThat(proxy.queries())
                    .anyMatch(query -> query.contains("Threads_connected"))
                    .noneMatch(query -> query.contains("GET_LOCK('drainer.lane"));
            assertThat(running.node().health().failures()).containsEntry("downstream", 0L);
        }
    }

    private static void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }
}
