package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.GtidSet;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an operator does to a node that has run: changes its filter, copies a table again, skips a transaction. */
class RepairIT extends ReplicationTest {
    private String commit(String... statements) {
        GtidSet before = GtidSet.parse(upstream.gtidExecuted());
        write(statements);
        return GtidSet.parse(upstream.gtidExecuted()).minus(before).toString();
    }

    private List<String> claims() {
        return downstream.column(
                "SELECT table_name FROM tidb_binlog.drainer_claims WHERE node_id = ? ORDER BY 1", nodeId);
    }

    private void ignore(String table) {
        drainer.close();
        drainer = Drainer.of(folder.resolve("node"), nodeId, upstream, downstream)
                .replicate(database)
                .startAt("latest")
                .append("[[syncer.ignore-table]]\ndb-name = \"%s\"\ntbl-name = \"%s\"\n".formatted(database, table));
    }

    @Test
    void wideningCopiesTheAddedTablesAndNarrowingReleases() {
        drainer.append("[[syncer.ignore-table]]\ndb-name = \"%s\"\ntbl-name = \"added\"\n".formatted(database));
        write("CREATE TABLE stays (n INT)", "CREATE TABLE leaves (n INT)", "CREATE TABLE added (n INT)");
        write("INSERT INTO stays VALUES (1)", "INSERT INTO leaves VALUES (1)", "INSERT INTO added VALUES (1)");
        WiredNode.catchUp(drainer);
        tamper("INSERT INTO stays VALUES (0)");
        write("INSERT INTO stays VALUES (2)", "INSERT INTO leaves VALUES (2)", "INSERT INTO added VALUES (2)");

        // One transaction of several batches, the first of which the copy holds entirely.
        write(
                "BEGIN",
                "INSERT INTO added VALUES (3)",
                "INSERT INTO added VALUES (4)",
                "INSERT INTO stays VALUES (3)",
                "INSERT INTO added VALUES (5)",
                "COMMIT");
        ignore("leaves");
        drainer.jvmOptions("-Ddrainer.batch.rows=1");
        drainer.catchUp();

        assertThat(downstreamColumn("n", "stays")).containsExactly("0", "1", "2", "3");
        assertThat(downstreamColumn("n", "added")).containsExactly("1", "2", "3", "4", "5");
        assertThat(downstreamColumn("n", "leaves")).containsExactly("1");
        assertThat(claims()).containsExactly("added", "stays");

        ignore("nothing");
        assertThat(drainer.run("run").expectExit(3).stderr()).contains("TABLE_NOT_EMPTY", database + ".leaves");
        assertThat(claims()).containsExactly("added", "stays");
    }

    @Test
    void aWiderFilterCopesWithTablesThatCameAndWentAndNeverTrustsOneThatWasRenamedOut() {
        String other = database + "_other";
        upstream.execute("CREATE DATABASE " + other, "CREATE TABLE " + other + ".gone (n INT)");
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)", "RENAME TABLE t TO " + other + ".moved");
        WiredNode.catchUp(drainer);
        upstream.execute(
                "USE " + other,
                "INSERT INTO moved VALUES (2)",
                "INSERT INTO gone VALUES (1)",
                "ALTER TABLE gone ADD m INT",
                "DROP TABLE gone");

        assertThat(drainer.replicate(database, other).run("run").expectExit(3).stderr())
                .contains(other + ".moved");
        downstream.execute("DROP TABLE " + other + ".moved");
        WiredNode.catchUp(drainer);

        assertThat(Comparison.differences(upstream, downstream, other)).isEmpty();
    }

    @Test
    void recopyRepairsATableWithThoseThatItsCascadesReach() {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
                "INSERT INTO parent VALUES (1), (2)",
                "INSERT INTO child VALUES (1, 1), (2, 2)");
        WiredNode.catchUp(drainer);
        tamper("DELETE FROM child WHERE id = 2");
        write(
                "UPDATE child SET id = 3 WHERE id = 2",
                "DELETE FROM parent WHERE id = 1",
                "INSERT INTO parent VALUES (1)",
                "INSERT INTO child VALUES (4, 1)");

        assertThat(drainer.run("recopy", database + ".chlid").expectExit(2).stderr())
                .contains("no table");
        assertThat(drainer.run("recopy", database + ".child").expectExit(0).stdout())
                .contains(database + ".child");

        assertEqualSides();
    }

    @Test
    void skipPassesOverExactlyThatTransactionAndLeavesARecord() {
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        WiredNode.catchUp(drainer);
        tamper("ALTER TABLE t ADD n INT");
        String ddl = commit("ALTER TABLE t ADD n INT");
        write("INSERT INTO t VALUES (1, 1)");
        String unreceivable = commit("SET binlog_format = STATEMENT", "INSERT INTO t VALUES (2, 2)");
        write("INSERT INTO t VALUES (3, 3)");
        String unwanted = commit("INSERT INTO t VALUES (4, 4)");
        write("INSERT INTO t VALUES (5, 5)");

        assertThat(drainer.run("run").expectExit(1).stderr()).contains("1060", "'drainer skip " + ddl + "'");
        assertThat(drainer.run("status", "--json").stdout()).contains("drainer skip " + ddl);
        drainer.run("skip", upstream.gtidExecuted()).expectExit(2);
        for (String transaction : List.of(ddl, unreceivable, unwanted)) {
            drainer.run("skip", transaction).expectExit(0);
        }
        WiredNode.catchUp(drainer);

        assertThat(downstreamColumn("n", "t")).containsExactly("1", "3", "5");
        assertThat(drainer.run("checkpoint", "show").stdout())
                .contains("skipped:  " + ddl, "skipped:  " + unreceivable, "skipped:  " + unwanted);
        drainer.run("skip", ddl).expectExit(3);
    }

    @Test
    void recopyRefusesToDeleteRowsThatAnEventFilterHasKept() {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "t" }
                binlog-filter-rule = ["history"]
                [syncer.binlog-filter-rule.history]
                ignore-event = ["delete"]
                """.formatted(database));
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)", "DELETE FROM t WHERE id = 1");
        WiredNode.catchUp(drainer);

        assertThat(drainer.run("recopy", database + ".t").expectExit(3).stderr())
                .contains("event filter has kept", "empty the table");
        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2");
    }

    @Test
    void settingThePositionNamesThePreparedTransactionsThatItForgets() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "XA START 'a'",
                "INSERT INTO t VALUES (1)",
                "XA END 'a'",
                "XA PREPARE 'a'");
        try {
            WiredNode.catchUp(drainer);
            assertThat(drainer.run("checkpoint", "set", upstream.gtidExecuted())
                            .expectExit(0)
                            .stdout())
                    .contains("forgotten:", "X'61'");
        } finally {
            write("XA ROLLBACK 'a'");
        }
    }
}
