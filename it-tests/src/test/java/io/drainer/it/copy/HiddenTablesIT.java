package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy is due on a node that has run, and whose account no longer sees all of the upstream's tables. */
class HiddenTablesIT extends ReplicationTest {
    private static final String MAKES_UP_VALUES = "ALTER TABLE t ADD n INT NOT NULL AUTO_INCREMENT UNIQUE";

    /** Catches up, and then changes to an account that may read the binlog, and copy only these objects. */
    private void restrictTo(String... objects) {
        WiredNode.catchUp(drainer);
        upstream.execute("CREATE USER " + nodeId, "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + nodeId);
        for (String object : objects) {
            upstream.execute("GRANT SELECT, LOCK TABLES, SHOW VIEW ON %s TO %s".formatted(object, nodeId));
        }
        drainer.set("source.user", nodeId);
    }

    private void merge(String schemas, String tables) {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "%s" }
                target = { schema = "%s", table = "whole" }
                """.formatted(schemas, tables, database));
    }

    private void takeTable(String schema, String table) {
        drainer.unset("syncer.replicate-do-db")
                .append("[[syncer.replicate-do-table]]\ndb-name = \"%s\"\ntbl-name = \"%s\"\n"
                        .formatted(schema, table));
    }

    private void createShard(String schema, String table, int id) {
        upstream.execute(
                "CREATE DATABASE IF NOT EXISTS " + schema,
                "CREATE TABLE %s.%s (id INT PRIMARY KEY)".formatted(schema, table),
                "INSERT INTO %s.%s VALUES (%d)".formatted(schema, table, id));
    }

    /** Runs the grants that the refusal asks for. */
    private void mend(Drainer.Result refusal, String lacking) {
        assertThat(refusal.exit()).as("%s", refusal).isNotZero();
        assertThat(refusal.stderr()).contains("ACCESS_DENIED");
        String reason = refusal.stderr().substring(refusal.stderr().lastIndexOf("ACCESS_DENIED"));
        assertThat(reason).contains(lacking);
        upstream.execute(Pattern.compile("GRANT [^;]+")
                .matcher(reason)
                .results()
                .map(MatchResult::group)
                .toArray(String[]::new));
    }

    private Drainer.Result run() {
        return drainer.run("run", "--until-caught-up");
    }

    @Test
    void aHiddenTableIsNotCopiedAsItsAbsence() {
        write("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (2)");
        restrictTo();
        write(MAKES_UP_VALUES);

        Drainer.Result stop = run().expectExit(1);

        assertThat(downstreamColumn("id", "t")).containsExactly("1", "2");
        mend(stop, "in " + database);
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void aHiddenTableIsStillComparedForWhatACopyWouldDestroy() {
        write("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (2)");
        restrictTo();
        tamper("CREATE INDEX own ON t (id)");
        write(MAKES_UP_VALUES);

        run().expectExit(1);
        upstream.execute("GRANT SELECT, LOCK TABLES, SHOW VIEW ON %s.* TO %s".formatted(database, nodeId));

        assertThat(run().expectExit(1).stderr()).contains("would destroy", "own");
    }

    @Test
    void aMergedTableIsNotCopiedWithoutItsHiddenShards() {
        merge(database, "shard_*");
        createShard(database, "shard_1", 1);
        createShard(database, "shard_2", 2);
        restrictTo();
        upstream.execute(
                "GRANT SELECT, SHOW VIEW ON %s.shard_1 TO %s".formatted(database, nodeId),
                "GRANT LOCK TABLES ON %s.* TO %s".formatted(database, nodeId));

        Drainer.Result refusal = drainer.run("recopy", database + ".whole");

        assertThat(downstreamColumn("id", "whole")).containsExactly("1", "2");
        mend(refusal, "in " + database);
        tamper("DELETE FROM whole");
        drainer.run("recopy", database + ".whole").expectExit(0);
        assertThat(downstreamColumn("id", "whole")).containsExactly("1", "2");
    }

    @Test
    void norWithoutThoseInAHiddenDatabase() {
        takeTable("~^" + database + "_s", "t");
        merge(database + "_s*", "t");
        createShard(database + "_s1", "t", 1);
        createShard(database + "_s2", "t", 2);
        restrictTo(database + "_s1.*");

        Drainer.Result refusal = drainer.run("recopy", database + ".whole");

        assertThat(downstreamColumn("id", "whole")).containsExactly("1", "2");
        mend(refusal, "SHOW DATABASES");
        mend(drainer.run("recopy", database + ".whole"), "in " + database + "_s2");
        tamper("DELETE FROM whole");
        drainer.run("recopy", database + ".whole").expectExit(0);
        assertThat(downstreamColumn("id", "whole")).containsExactly("1", "2");
    }

    @Test
    void aTargetHasNotVanishedBecauseAllDatabasesOfItsRouteAreHidden() {
        drainer.replicate("~^" + database + "_s");
        merge(database + "_s*", "t");
        createShard(database + "_s1", "t", 1);
        restrictTo();
        // For want of LOCK TABLES, this leaves the copy to the next run.
        upstream.execute("GRANT SELECT ON *.* TO " + nodeId);
        drainer.run("recopy", database + ".whole").expectExit(3);
        upstream.execute("REVOKE SELECT ON *.* FROM " + nodeId);

        Drainer.Result refusal = run();

        assertThat(downstreamColumn("id", "whole")).containsExactly("1");
        mend(refusal.expectExit(3), "SHOW DATABASES");
        mend(run(), "in " + database + "_s1");
        tamper("DELETE FROM whole");
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("id", "whole")).containsExactly("1");
    }

    @Test
    void aTableThatTheFilterNamesNeedsNoRightsOnOthersAndMayBeDropped() {
        takeTable(database, "t");
        write("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (2)", "CREATE TABLE secret (id INT)");
        restrictTo();
        write(MAKES_UP_VALUES);
        run().expectExit(1);

        upstream.execute("GRANT SELECT ON %s.t TO %s".formatted(database, nodeId));
        write("DROP TABLE t");
        WiredNode.catchUp(drainer);

        assertThat(downstream.column("SHOW TABLES IN " + database)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "INVISIBLE"})
    void aHiddenColumnIsNotCopiedAsNull(String visibility) {
        takeTable(database, "t");
        drainer.startAt("snapshot");
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, pin INT %s)".formatted(visibility),
                "INSERT INTO t (id, pin) VALUES (1, 11)",
                "CREATE TABLE staged LIKE t",
                "INSERT INTO staged (id, pin) VALUES (1, 11), (2, 22)");
        restrictTo();
        write("RENAME TABLE t TO retired, staged TO t");
        upstream.execute(
                "GRANT LOCK TABLES, SHOW VIEW ON %s.* TO %s".formatted(database, nodeId),
                "GRANT SELECT (id) ON %s.t TO %s".formatted(database, nodeId));

        mend(run().expectExit(1), "some columns");
        WiredNode.catchUp(drainer);

        assertThat(downstreamColumn("pin", "t")).containsExactly("11", "22");
    }

    @Test
    void aDatabaseWithCapitalsMayBeDroppedThoughTheDownstreamFoldsItsName() {
        String capitals = "Cased_" + database;
        try (MySqlServer folding = MySqlServer.builder()
                .withoutTls()
                .throwaway()
                .options("--lower-case-table-names=1")
                .start()) {
            drainer.close();
            drainer = Drainer.of(folder.resolve("node"), nodeId, upstream, folding)
                    .replicate(capitals)
                    .startFromNow();
            upstream.execute(
                    "CREATE DATABASE " + capitals,
                    "USE " + capitals,
                    "CREATE TABLE t (id INT)",
                    "INSERT INTO t VALUES (1), (2)");
            restrictTo(capitals + ".*");
            upstream.execute("USE " + capitals, MAKES_UP_VALUES, "DROP DATABASE " + capitals);

            run().expectExit(0);

            assertThat(folding.column("SHOW DATABASES LIKE 'cased%'")).isEmpty();
        }
    }

    @Test
    void theWaiverLetsTheCopyTakeWhatTheAccountSees() {
        drainer.replicate(database, database + "_hidden");
        write("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (2)");
        restrictTo(database + ".*");
        write(MAKES_UP_VALUES);
        run().expectExit(1);

        drainer.set("ignore-checks", List.of("upstream-privileges"));

        assertThat(run().expectExit(0).stderr()).contains("may lack tables");
        assertEqualSides();
    }
}
