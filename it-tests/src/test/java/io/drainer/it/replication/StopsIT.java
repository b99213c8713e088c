package io.drainer.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What cannot be applied exactly stops the node, right before the guilty transaction. */
class StopsIT extends ReplicationTest {
    @BeforeEach
    void replicateATable() {
        write("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0), (4, 0)");
        WiredNode.catchUp(drainer);
    }

    /** Runs a transaction between two harmless ones, and returns its GTID. */
    @CanIgnoreReturnValue
    private Position writeBetweenOthers(String... statements) {
        write("INSERT INTO t VALUES (10, 0)");
        GtidSet before = GtidSet.parse(upstream.gtidExecuted());
        write(statements);
        GtidSet guilty = GtidSet.parse(upstream.gtidExecuted()).minus(before);
        write("INSERT INTO t VALUES (30, 0)");
        return guilty;
    }

    private String runToItsStop() {
        return drainer.run("run", "--until-caught-up").expectExit(1).stderr();
    }

    @Test
    void aMissingRowIsNamedAndSafeModeOverwritesIt() {
        tamper("DELETE FROM t WHERE id = 3");
        Position guilty = writeBetweenOthers(
                "BEGIN", "INSERT INTO t VALUES (20, 0)", "UPDATE t SET n = 1 WHERE id < 5", "COMMIT");

        assertThat(runToItsStop()).contains("ROW_MISSING", database + ".t", "(id=3)", guilty.toString(), "safe-mode");
        assertThat(downstreamColumn("CONCAT(id, '=', n)", "t")).containsExactlyInAnyOrder("1=0", "2=0", "4=0", "10=0");
        assertThat(drainer.run("status").stdout()).contains("failed", "(id=3)");

        drainer.set("syncer.safe-mode", true).catchUp();
        assertEqualSides();
    }

    @Test
    void anExtraRowIsSeenEvenIfTheUpstreamDeletesItsOwnAtOnce() {
        tamper("INSERT INTO t VALUES (20, 7)");
        writeBetweenOthers("BEGIN", "INSERT INTO t VALUES (20, 0)", "DELETE FROM t WHERE id = 20", "COMMIT");

        assertThat(runToItsStop()).contains("ROW_DUPLICATE", database + ".t", "(id=20)");
        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2", "3", "4", "10", "20");
    }

    @Test
    void aMissingRowInALaterSliceRollsTheWholeTransactionBack() {
        write(
                "SET cte_max_recursion_depth = 5000",
                "INSERT INTO t WITH RECURSIVE s (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM s WHERE i < 4000) SELECT i, 0 FROM s");
        WiredNode.catchUp(drainer);
        drainer.jvmOptions("-Ddrainer.batch.rows=500");
        tamper("DELETE FROM t WHERE id = 3900");
        write("UPDATE t SET n = 1");

        assertThat(runToItsStop()).contains("(id=3900)");
        assertThat(downstreamColumn("SUM(n)", "t")).containsExactly("0");
    }

    @Test
    void aStatementFormatWriteStopsItUnlessItIsToASystemSchema() {
        String heartbeat = "mysql." + SharedServers.uniqueName("heartbeat");
        write(
                "CREATE TABLE " + heartbeat + " (id INT PRIMARY KEY)",
                "SET binlog_format = STATEMENT",
                "INSERT INTO " + heartbeat + " VALUES (1)",
                "DROP TABLE " + heartbeat);
        Position guilty = writeBetweenOthers("SET binlog_format = STATEMENT", "UPDATE t SET n = 5");

        assertThat(runToItsStop()).contains("STATEMENT_FORMAT", guilty.toString());
        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2", "3", "4", "10");
    }

    @Test
    void anEventThatCannotBeDecodedStopsIt() {
        try (MySqlServer own = MySqlServer.upstreamBuilder()
                        .withoutTls()
                        .options("--max-binlog-stmt-cache-size=4096", "--binlog-stmt-cache-size=4096")
                        .start();
                Drainer node = Drainer.of(folder.resolve("other"), nodeId + "_other", own, downstream)
                        .startFromNow()) {
            String other = SharedServers.uniqueName("db");
            own.execute(
                    "CREATE DATABASE " + other,
                    "CREATE TABLE " + other + ".m (id INT PRIMARY KEY, body TEXT) ENGINE = MyISAM");
            // The row is written but cannot be logged, so the server logs an incident in its place.
            assertThatThrownBy(() -> own.execute("INSERT INTO " + other + ".m VALUES (1, REPEAT('x', 60000))"))
                    .hasStackTraceContaining("max_binlog_stmt_cache_size");

            assertThat(node.run("run", "--until-caught-up").expectExit(1).stderr())
                    .contains("UNDECODABLE_EVENT");
            assertThat(downstream.number("SELECT COUNT(*) FROM " + other + ".m"))
                    .isZero();
        }
    }

    @Test
    void aTableOfAnotherShapeIsNeverWritten() {
        DrainerProcess process = drainer.start("run");
        process.awaitLog("Receiving from");
        tamper("ALTER TABLE t MODIFY n VARCHAR(10)");
        write("INSERT INTO t VALUES (5, 5)");

        assertThat(process.awaitExit().expectExit(1).stderr())
                .contains("TABLE_MISMATCH", database + ".t", "varchar(10)");
        assertThat(downstreamColumn("COUNT(*)", "t")).containsExactly("4");
    }

    @Test
    void anotherBackendIsNeverAFirstStart() {
        drainer.set("syncer.to.checkpoint.type", "file");
        assertThat(drainer.run("run").expectExit(3).stderr()).contains("has run before", "'mysql'", "checkpoint set");

        Path own = drainer.defaultDataDir();
        drainer.set("data-dir", folder.resolve("fresh"));
        assertThat(drainer.run("run").expectExit(3).stderr()).contains("has run before", "tidb_binlog");

        write("INSERT INTO t VALUES (5, 5)");
        drainer.set("data-dir", own)
                .run("checkpoint", "set", storedPosition().orElseThrow().toString())
                .expectExit(0);
        WiredNode.catchUp(drainer);
        assertEqualSides();

        drainer.unset("syncer.to.checkpoint");
        assertThat(drainer.run("run").expectExit(3).stderr()).contains("has run before", "'file'");
    }
}
