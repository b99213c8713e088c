package io.drainer.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.it.fixture.Transfers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Exactly once, when a real process or its connection dies. The applier's unit tests fail it at every single step. */
class CrashIT extends ReplicationTest {
    private static final long SEED = 20_240_229;

    @Test
    void killsLoseAndRepeatNothingAndReadersSeeOnlyWholeTransfers() {
        Transfers.createTables(upstream, database, false);
        drainer.catchUp();
        AtomicBoolean reading = new AtomicBoolean(true);
        CompletableFuture<Set<Long>> sums =
                CompletableFuture.supplyAsync(() -> readSums(reading), task -> new Thread(task).start());

        try (Transfers transfers = new Transfers(upstream, database, SEED)) {
            killAtRandomMoments(5);
            assertThat(transfers.committed()).isPositive();
        } finally {
            reading.set(false);
        }
        drainer.catchUp();

        assertEqualSides();
        assertThat(sums.join()).containsExactly(Transfers.TOTAL);
    }

    @Test
    void killsLoseAndRepeatNothingWithTheFileBackend() {
        Transfers.createTables(upstream, database, false);
        WiredNode.catchUp(drainer.set("syncer.to.checkpoint.type", "file"));

        try (Transfers unused = new Transfers(upstream, database, SEED)) {
            killAtRandomMoments(2);
        }
        WiredNode.catchUp(drainer);

        assertEqualSides();
        assertThat(storedPosition()).isEmpty();
    }

    /** Most kills come while rows are being applied, and the others while the node starts. */
    private void killAtRandomMoments(int kills) {
        Random random = new Random(SEED);
        for (int kill = 0; kill < kills; kill++) {
            long before = journalRows();
            DrainerProcess process = drainer.start("run");
            if (random.nextInt(5) > 0) {
                process.await("new journal rows", () -> journalRows() > before);
            } else {
                process.awaitLog("starts in epoch");
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(200)));
            process.kill();
        }
    }

    private long journalRows() {
        return downstream.number("SELECT COUNT(*) FROM " + database + ".journal");
    }

    private Set<Long> readSums(AtomicBoolean reading) {
        Set<Long> sums = new HashSet<>();
        try (Connection connection = downstream.connect()) {
            while (reading.get()) {
                sums.addAll(Queries.list(
                        connection, "SELECT SUM(balance) FROM " + database + ".accounts", row -> row.getLong(1)));
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return sums;
    }

    @Test
    void aCommitWhoseReplyIsLostIsNotRepeated() {
        write("CREATE TABLE journal (n INT)");
        try (TcpProxy proxy = TcpProxy.plaintextTo(downstream)) {
            DrainerProcess process = drainer.downstreamVia(proxy).start("run");
            awaitCaughtUp(process);

            CompletableFuture<Void> cut = proxy.cutAfter("COMMIT AND NO CHAIN");
            write("INSERT INTO journal VALUES (1)");
            process.await("the cut", cut::isDone);
            write("INSERT INTO journal VALUES (2)");
            awaitCaughtUp(process);

            assertThat(process.terminate().expectExit(0).stderr()).contains("Waiting");
        }
        assertThat(downstreamColumn("n", "journal")).containsExactly("1", "2");
    }

    @Test
    void withTheFileBackendTheMarkTellsWhatBecameOfACommit() {
        write("CREATE TABLE journal (n INT)");
        WiredNode.catchUp(drainer.set("syncer.to.checkpoint.type", "file"));

        try (TcpProxy proxy = TcpProxy.plaintextTo(downstream)) {
            for (String lastHeard : List.of("COMMIT AND NO CHAIN", "UPDATE tidb_binlog.drainer_marks")) {
                write("INSERT INTO journal VALUES (1)");
                CompletableFuture<Void> cut = proxy.cutAfter(lastHeard);
                WiredNode.catchUp(drainer.downstreamVia(proxy));
                assertThat(cut).isDone();
            }
        }
        assertThat(downstreamColumn("n", "journal")).containsExactly("1", "1");
    }

    @Test
    void sigtermFinishesTheBatchAndExitsZero() throws SQLException {
        write("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0)");
        DrainerProcess process = drainer.start("run");
        awaitCaughtUp(process);

        CompletableFuture<Drainer.Result> end;
        try (Connection blocker = downstream.connect()) {
            blocker.setAutoCommit(false);
            Queries.text(blocker, "SELECT n FROM " + database + ".t WHERE id = 1 FOR UPDATE");
            write("UPDATE t SET n = 1");
            process.await(
                    "the batch to wait for the lock",
                    () -> !downstream
                            .column(
                                    "SELECT 1 FROM information_schema.processlist WHERE info LIKE ?",
                                    "UPDATE `" + database + "`%")
                            .isEmpty());
            end = CompletableFuture.supplyAsync(process::terminate);
            process.awaitLog("Stopping");
            blocker.rollback();
        }

        end.join().expectExit(0);
        assertEqualSides();
        assertThat(drainer.run("status", "--json").stdout())
                .contains("\"nodeId\":\"" + nodeId + "\",\"state\":\"stopped\"");
    }
}
