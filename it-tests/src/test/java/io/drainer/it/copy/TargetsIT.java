package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Copies that depend on what the downstream has: tables that the user has created, merged tables, and accounts. */
class TargetsIT extends ReplicationTest {
    @BeforeEach
    void startWithACopy() {
        // The copy must refuse by itself, since a table can change after the checks.
        drainer.startAt("snapshot").set("ignore-checks", List.of("tables", "engines", "definitions", "merge-tables"));
        downstream.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4");
    }

    private void mergeShardsInto(String targetDatabase) {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "shard_*" }
                target = { schema = "%s", table = "whole" }
                """.formatted(database, targetDatabase));
    }

    private DrainerException stop() {
        Outcome outcome = WiredNode.run(drainer);
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        DrainerException reason = ((Outcome.Stopped) outcome).reason();
        assertThat(reason.code()).isEqualTo(ErrorCode.TABLE_MISMATCH);
        return reason;
    }

    /** Both servers print these members as question marks. */
    @Test
    void aTableThatWouldChangeValuesIsRefusedUntilItIsDropped() {
        write("CREATE TABLE t (a INT, b INT, mood ENUM('😀', '😁'))", "INSERT INTO t VALUES (1, 2, '😀')");
        tamper("CREATE TABLE t (a INT, b INT, mood ENUM('😁', '😀'))");

        assertThat(stop()).hasMessageContainingAll("its column mood", "drop the table downstream");
        assertThat(downstreamColumn("a", "t")).isEmpty();

        tamper("DROP TABLE t");
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("HEX(mood)", "t")).containsExactly("F09F9880");
    }

    @Test
    void aDefinitionFromBeforeTheCopyIsKeptUnlessTheUpstreamAltersTheTableMeanwhile() {
        write(
                "CREATE TABLE stays (id INT PRIMARY KEY, mood ENUM('😀', '😁'))",
                "CREATE TABLE altered (id INT PRIMARY KEY, n INT, mood ENUM('a', 'b'))",
                "INSERT INTO stays VALUES (1, '😁')",
                "INSERT INTO altered VALUES (1, 1, 'b')");
        tamper(
                "CREATE TABLE stays (id BIGINT PRIMARY KEY, mood ENUM('😀', '😁', 'more')) COMMENT 'mine'",
                "CREATE TABLE altered (id INT PRIMARY KEY, n INT, mood ENUM('b', 'a')) COMMENT 'mine'");
        // This stop leaves the node with a position, and with the table still to be copied.
        assertThat(stop()).hasMessageContaining("altered");

        write("ALTER TABLE altered ADD UNIQUE (n), MODIFY mood ENUM('b', 'a')", "INSERT INTO stays VALUES (2, '😀')");
        WiredNode.catchUp(drainer);

        assertThat(downstreamColumn("CONCAT(id, mood)", "stays")).containsExactly("1😁", "2😀");
        assertThat(downstream.column("SHOW TABLE STATUS FROM " + database + " WHERE Comment = 'mine'"))
                .containsExactly("stays");
        assertThat(downstreamColumn("mood", "altered")).containsExactly("b");
        assertThat(downstream.rows("SHOW INDEX FROM " + database + ".altered WHERE Key_name = 'n'"))
                .hasSize(1);
    }

    @Test
    void aMergeTableNeedsItsMembersUpstreamInTheFilterAndDownstream() {
        String columns = " (n INT NOT NULL) ENGINE = ";
        String outside = database + "_outside";
        upstream.execute("CREATE DATABASE " + outside, "CREATE TABLE " + outside + ".old" + columns + "MyISAM");
        write(
                "CREATE TABLE recent" + columns + "MyISAM",
                "INSERT INTO recent VALUES (1)",
                "CREATE TABLE total" + columns + "MERGE UNION = (gone, recent)");
        tamper("CREATE TABLE total" + columns + "MERGE UNION = ()");
        assertThat(stop()).hasMessageContainingAll("cannot open the MERGE table", "correct its UNION");

        write("CREATE TABLE gone LIKE recent", "ALTER TABLE total UNION = (" + outside + ".old, recent)");
        assertThat(stop()).hasMessageContaining(outside + ".old, which is outside the filter");

        write("ALTER TABLE total UNION = (recent)");
        assertThat(stop()).hasMessageContaining("has the members [] downstream");

        tamper("DROP TABLE total");
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("n", "total")).containsExactly("1");
    }

    @Test
    void viewsBuildOnOthersWhoseDefinerHasNoAccountDownstream() {
        String definer = "CREATE DEFINER = " + nodeId;
        write(
                "CREATE USER " + nodeId,
                "GRANT ALL ON " + database + ".* TO " + nodeId,
                definer + " FUNCTION f() RETURNS INT DETERMINISTIC RETURN 7",
                definer + " VIEW z AS SELECT f() AS n",
                definer + " VIEW m AS SELECT n FROM z",
                definer + " VIEW a AS SELECT n FROM m");

        WiredNode.catchUp(drainer);

        downstream.execute("CREATE USER " + nodeId, "GRANT ALL ON " + database + ".* TO " + nodeId);
        assertThat(downstreamColumn("n", "a")).containsExactly("7");
        assertEqualSides();
    }

    @Test
    void shardsWithOtherMembersAreRefusedAndThoseWithMoreAreMerged() {
        String target = database + "_merged";
        write(
                "ALTER DATABASE COLLATE utf8mb4_swedish_ci",
                "CREATE TABLE shard_1 (id INT PRIMARY KEY, tags SET('😀', 'b'))",
                "CREATE TABLE shard_2 (id INT PRIMARY KEY, tags SET('😁', 'b'))",
                "INSERT INTO shard_1 VALUES (1, 'b')",
                "INSERT INTO shard_2 VALUES (2, 'b')");
        mergeShardsInto(target);
        assertThat(stop()).hasMessageContainingAll("shard_1", "shard_2", "tags", "one definition");

        write("ALTER TABLE shard_2 MODIFY tags SET('😀', 'b', 'c')", "UPDATE shard_2 SET tags = '😀,c'");
        WiredNode.catchUp(drainer);

        assertThat(downstream.column("SELECT tags FROM " + target + ".whole ORDER BY id"))
                .containsExactly("b", "😀,c");
        assertThat(downstream.value(
                        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?", target))
                .isEqualTo("utf8mb4_swedish_ci");
    }

    @Test
    void shardsInAnotherOrderAreMergedOnlyIfTheBinlogNamesColumns() {
        write(
                "CREATE TABLE shard_1 (id INT PRIMARY KEY, a INT, b INT)",
                "CREATE TABLE shard_2 (id INT PRIMARY KEY, b INT, a INT)",
                "INSERT INTO shard_2 (id, a, b) VALUES (1, 2, 3)");
        mergeShardsInto(database);
        assertThat(stop()).hasMessageContaining("matched by position");

        upstream.execute("SET GLOBAL binlog_row_metadata = FULL");
        try {
            WiredNode.catchUp(drainer);
            write("INSERT INTO shard_2 (id, a, b) VALUES (4, 5, 6)");
            WiredNode.catchUp(drainer);
        } finally {
            upstream.execute("SET GLOBAL binlog_row_metadata = DEFAULT");
        }
        assertThat(downstreamColumn("CONCAT(id, a, b)", "whole")).containsExactly("123", "456");
    }
}
