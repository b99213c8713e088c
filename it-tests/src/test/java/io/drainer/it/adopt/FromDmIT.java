package io.drainer.it.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.tidb.adopt.DmCheckpoint;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No DM runs here. The test writes the checkpoint table in DM's layout, and the rows that DM would have applied. */
class FromDmIT extends ReplicationTest {
    private final String task = SharedServers.uniqueName("task");
    private final String table = "dm_meta." + task + "_syncer_checkpoint";

    private record Location(String file, long offset, String gtids) {
        static final Location NONE = new Location("", 0, "");

        String toSql() {
            return "'%s', %d, '%s'".formatted(file, offset, gtids);
        }
    }

    @BeforeEach
    void createTables() {
        downstream.execute(
                "CREATE DATABASE " + database + " CHARACTER SET utf8mb4",
                "CREATE DATABASE IF NOT EXISTS dm_meta",
                "CREATE TABLE " + table + """
                 (id VARCHAR(32) NOT NULL, cp_schema VARCHAR(128) NOT NULL, cp_table VARCHAR(128) NOT NULL,
                 binlog_name VARCHAR(128), binlog_pos INT UNSIGNED, binlog_gtid TEXT,
                 exit_safe_binlog_name VARCHAR(128), exit_safe_binlog_pos INT UNSIGNED, exit_safe_binlog_gtid TEXT,
                 is_global BOOLEAN, update_time TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6))
                """);
        onBothSides("CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    }

    private void onBothSides(String... statements) {
        write(statements);
        tamper(statements);
    }

    private void runAheadOfTheCheckpoint() {
        onBothSides(
                "INSERT INTO t VALUES (3, 3)", "DELETE FROM t WHERE id = 1", "UPDATE t SET id = 4, u = 1 WHERE id = 3");
    }

    private Location here() {
        BinlogOffset end = (BinlogOffset) Position.parse(upstream.binlogOffset());
        return new Location(end.file(), end.offset(), upstream.gtidExecuted());
    }

    private void storeRow(Location applied, Location exitSafe) {
        String insert = "INSERT INTO " + table + " VALUES ('%s', '%s', '%s', %s, %s, %b, DEFAULT)";
        String decoy = new Location("other.000009", 4, "").toSql();
        downstream.execute(
                insert.formatted("mysql-01", database, "t", decoy, decoy, false),
                insert.formatted("mysql-01", "", "", applied.toSql(), exitSafe.toSql(), true),
                insert.formatted("mysql-02", "", "", decoy, decoy, true));
    }

    private Drainer.Result adopt(String source) {
        return drainer.run("checkpoint", "adopt", "--dm-task", task, "--dm-source", source);
    }

    @Test
    void replaysByGtidUpToTheExitSafePositionAndNoFurther() {
        Location checkpoint = here();
        runAheadOfTheCheckpoint();
        storeRow(checkpoint, here());
        List<List<String>> asDmLeftIt = downstream.rows("SELECT * FROM " + table);
        write("INSERT INTO t VALUES (5, 5)");
        tamper("INSERT INTO t VALUES (5, 50)");

        assertThat(adopt("mysql-01").expectExit(0).stdout())
                .contains("old position: none", "new position: " + checkpoint.gtids());
        assertThat(drainer.run("run", "--until-caught-up").expectExit(1).stderr())
                .contains("ROW_DUPLICATE", "(id=5)");

        assertThat(downstreamColumn("CONCAT(id, '=', u)", "t")).containsExactly("2=2", "4=1", "5=50");
        assertThat(adopt("mysql-01").expectExit(3).stderr()).contains("would take it back");
        assertThat(downstream.rows("SELECT * FROM " + table)).isEqualTo(asDmLeftIt);
    }

    @Test
    void replaysByOffsetThroughTheTransactionThatDmStoppedIn() {
        Location checkpoint = here();
        runAheadOfTheCheckpoint();
        write("INSERT INTO t VALUES (5, 5), (6, 6)");
        tamper("INSERT INTO t VALUES (5, 5)");
        String inRelayLog = checkpoint.file().replace(".", "|000001.");
        storeRow(new Location(inRelayLog, checkpoint.offset(), ""), new Location(inRelayLog, here().offset() - 31, ""));
        write("INSERT INTO t VALUES (7, 7)");

        assertThat(adopt("mysql-01").expectExit(0).stdout()).contains(checkpoint.file() + ":" + checkpoint.offset());
        WiredNode.catchUp(drainer);

        assertEqualSides();
    }

    @Test
    void afterACrashReplaysToTheUpstreamsEndAndLeavesASwapToAPerson() {
        onBothSides("CREATE TABLE a (id INT PRIMARY KEY)", "CREATE TABLE b LIKE a", "INSERT INTO a VALUES (1)");
        storeRow(here(), Location.NONE);
        runAheadOfTheCheckpoint();
        write("ALTER TABLE t ADD COLUMN c INT", "UPDATE t SET c = id");
        onBothSides("RENAME TABLE a TO x, b TO a, x TO b");

        assertThat(adopt("mysql-01").expectExit(0).stderr()).contains("Make sure that the task is stopped");
        assertThat(drainer.run("run", "--until-caught-up").expectExit(1).stderr())
                .contains("ADD COLUMN c", "REPLAY_UNSAFE", "RENAME TABLE", "drainer skip");

        assertEqualSides();
    }

    @Test
    void stopsAtDdlThatHasRunAlreadyUntilItIsSkipped() {
        Location checkpoint = here();
        storeRow(checkpoint, Location.NONE);
        onBothSides("ALTER TABLE t ADD COLUMN c INT");

        assertThatThrownBy(() -> DmCheckpoint.read(downstream.endpoint(), "dm_meta", task, "typo"))
                .hasMessageContaining("mysql-01, mysql-02");
        assertThatThrownBy(() -> DmCheckpoint.read(downstream.endpoint(), "dm_meta", "typo", "mysql-01"))
                .hasMessageContaining("no table dm_meta.typo_syncer_checkpoint");
        WiredNode.with(
                drainer,
                node -> DmCheckpoint.read(downstream.endpoint(), "dm_meta", task, "mysql-01")
                        .adopt(node.id(), new CheckpointEditor(node)::replace, null));
        Position ddl = GtidSet.parse(upstream.gtidExecuted()).minus(GtidSet.parse(checkpoint.gtids()));
        assertThat(((Outcome.Stopped) WiredNode.run(drainer)).reason())
                .hasMessageContainingAll("REPLAY_UNSAFE", "may have run", "Duplicate column", "drainer skip " + ddl);

        WiredNode.with(drainer, node -> new CheckpointEditor(node).skip(ddl));
        write("INSERT INTO t VALUES (8, 8, 8)");
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }
}
