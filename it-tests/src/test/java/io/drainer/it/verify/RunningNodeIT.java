package io.drainer.it.verify;

import static io.drainer.it.verify.InProcess.assertAllEqual;
import static io.drainer.it.verify.InProcess.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.Transfers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Verifies while a real node replicates a busy upstream. */
class RunningNodeIT extends ReplicationTest {
    private static final int ROUNDS = Integer.getInteger("drainer.verify.rounds", 2);

    @Test
    void hotRowsCascadesAndDdlRaiseNoAlarmAndHideNoDamage() {
        Transfers.createTables(upstream, database, false);
        write(
                "CREATE TABLE hot (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE partial (id INT PRIMARY KEY, n INT, cold INT)",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "CREATE TABLE shifting (id INT PRIMARY KEY)",
                "INSERT INTO hot VALUES (1, 0), (2, 0)",
                "INSERT INTO partial VALUES (1, 0, 0)");
        DrainerProcess node = drainer.start("run");
        awaitCaughtUp(node);

        try (Transfers transfers = new Transfers(upstream, database, 1);
                Churn churn = new Churn(
                        upstream,
                        database,
                        round -> List.of(
                                "UPDATE hot SET n = n + 1 WHERE id = 1",
                                "SET binlog_row_image = MINIMAL",
                                "UPDATE partial SET n = n + 1",
                                "SET binlog_row_image = FULL",
                                "INSERT INTO parent VALUES (" + round + ")",
                                "INSERT INTO child VALUES (" + round + ")",
                                "DELETE FROM parent WHERE id = " + (round - 20),
                                "INSERT INTO shifting (id) VALUES (" + round + ")",
                                round % 50 == 5 ? "ALTER TABLE shifting ADD c" + round + " INT" : "DO 0"))) {
            node.await("some writes", () -> transfers.committed() > 20 && churn.rounds() > 3);
            for (int round = 0; round < ROUNDS; round++) {
                assertAllEqual(InProcess.verify(drainer, 100).values());
            }

            tamper(
                    "UPDATE hot SET n = -1 WHERE id = 2",
                    "UPDATE partial SET cold = -1",
                    "INSERT INTO journal VALUES (-1, -1, -1)");
            Map<String, TableReport> reports = new HashMap<>(InProcess.verify(drainer, 100));
            assertThat(rows(reports.remove("hot"))).containsExactly("CHANGED [id=2] [n]");
            assertThat(rows(reports.remove("partial"))).containsExactly("CHANGED [id=1] [cold]");
            assertThat(rows(reports.remove("journal"))).containsExactly("EXTRA [payer=-1, payee=-1, amount=-1]");
            assertAllEqual(reports.values());
        }
        assertThat(node.terminate().expectExit(0).stderr()).doesNotContain("ERROR");
    }

    @Test
    void worksByFileAndOffsetWithTheFileBackendAndRoutes() {
        String routed = database + "_copy";
        drainer.set("syncer.to.checkpoint.type", "file").append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "*" }
                target = { schema = "%2$s" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "accounts" }
                target = { schema = "%2$s", table = "balances" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "notes" }
                target = { schema = "%2$s", table = "remarks" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "shard_*" }
                target = { schema = "%2$s", table = "merged" }
                """.formatted(database, routed));
        upstream.execute("DROP DATABASE " + database);
        drainer.startAt(upstream.binlogOffset());
        upstream.execute("CREATE DATABASE " + database);
        Transfers.createTables(upstream, database, true);
        write(
                "CREATE TABLE notes (id INT PRIMARY KEY, CHECK (id > 0), FOREIGN KEY (id) REFERENCES accounts (id))",
                "CREATE VIEW rich AS SELECT accounts.id, j.amount, '`a`.`b`' AS s FROM accounts JOIN journal j ON j.payer = accounts.id JOIN notes n ON n.id = j.id",
                "CREATE TABLE shard_1 (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE shard_2 (id INT PRIMARY KEY, n INT)",
                "INSERT INTO shard_1 SELECT id * 2, 0 FROM accounts",
                "INSERT INTO shard_2 SELECT id * 2 + 1, 0 FROM accounts");
        DrainerProcess node = drainer.start("run");
        node.await(
                "the last table's rows",
                () -> downstream.number(
                                        "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = 'merged'",
                                        routed)
                                == 1
                        && downstream.number("SELECT COUNT(*) FROM " + routed + ".merged") == 400);

        try (Transfers transfers = new Transfers(upstream, database, 2);
                Churn churn =
                        new Churn(upstream, database, round -> List.of("UPDATE shard_2 SET n = n + 1 WHERE id = 1"))) {
            node.await("some writes", () -> transfers.committed() > 20 && churn.rounds() > 3);
            for (int round = 1; round < ROUNDS; round++) {
                assertAllEqual(InProcess.verify(drainer, 100).values());
            }
            assertThat(drainer.run("verify").expectExit(0).stdout())
                    .startsWith("Equal. Tables and views: 5 equal, 0 different, 0 not settled.");

            node.kill();
            downstream.execute(
                    "UPDATE " + routed + ".balances SET balance = balance + 100000 WHERE id = 7",
                    "DELETE FROM " + routed + ".merged WHERE id = 300");
            Map<String, TableReport> reports = new HashMap<>(InProcess.verify(drainer, 100));
            assertThat(rows(reports.remove("balances"))).containsExactly("CHANGED [id=7] [balance]");
            assertThat(rows(reports.remove("merged"))).containsExactly("MISSING [id=300]");
            assertAllEqual(reports.values());
        }
    }
}
