package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertAllPass;
import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.ACCOUNT_LIMITS;
import static io.drainer.spi.check.CheckName.CHECKPOINT_STORE;
import static io.drainer.spi.check.CheckName.DEFINITIONS;
import static io.drainer.spi.check.CheckName.DOWNSTREAM_PRIVILEGES;
import static io.drainer.spi.check.CheckName.FILTER;
import static io.drainer.spi.check.CheckName.MERGE_TABLES;
import static io.drainer.spi.check.CheckName.READ_ONLY_SCHEMAS;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.check.CheckReport;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What would stop a copy, or leave it incomplete, is named beforehand; and the copy succeeds once the fixes are pasted. */
@Timeout(180)
class CopyChecksIT extends ReplicationTest {
    private final String user = SharedServers.uniqueName("user");

    @BeforeEach
    void beginWithACopy() {
        drainer.startAt("snapshot");
    }

    private CheckReport check() {
        return WiredNode.check(drainer);
    }

    private void writeAsTheOwnerOfTheDatabase() {
        downstream.execute(
                "CREATE USER " + user,
                "GRANT ALL ON %s.* TO %s".formatted(database, user),
                "GRANT ALL ON tidb_binlog.* TO " + user);
        drainer.set("syncer.to.user", user);
    }

    @Test
    void definitionsThatTheDownstreamWouldRefuse() {
        writeAsTheOwnerOfTheDatabase();
        write(
                "SET /*!80400 restrict_fk_on_non_standard_key = OFF, */ innodb_strict_mode = OFF",
                "CREATE TABLESPACE " + database,
                "CREATE TABLE placed (id INT PRIMARY KEY, a INT, b INT, UNIQUE (a, b)) TABLESPACE " + database,
                "CREATE TABLE keyless (n INT NOT NULL UNIQUE)",
                "CREATE TABLE child (id INT PRIMARY KEY, CONSTRAINT partial FOREIGN KEY (id) REFERENCES placed (a))",
                "CREATE TABLE sound (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES placed (id))",
                "CREATE TABLE indexed (s VARCHAR(200) CHARSET utf8mb4 PRIMARY KEY)",
                IntStream.range(0, 200)
                        .mapToObj(n -> "t" + n + " TEXT")
                        .collect(joining(", ", "CREATE TABLE wide (id INT PRIMARY KEY, ", ")")),
                "CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1",
                "INSERT INTO keyless VALUES (1)");
        downstream.execute(
                "SET GLOBAL sql_require_primary_key = ON, sql_generate_invisible_primary_key = ON, innodb_default_row_format = COMPACT");
        try {
            CheckReport report = check();

            assertOnlyFailures(report, DEFINITIONS);
            Verdict verdict = assertVerdict(
                    report,
                    DEFINITIONS,
                    FAIL,
                    "placed needs the tablespace",
                    "keyless has no primary key",
                    "keyless would get a key",
                    "indexed has the index PRIMARY",
                    "wide has rows that may be too long",
                    "one takes SUPER");
            assertThat(verdict.message()).doesNotContain("sound", "child");
            assertThat(WiredNode.refusal(drainer)).hasMessageContaining(verdict.fix());

            paste(downstream, verdict);
            WiredNode.catchUp(drainer);
            assertThat(downstreamColumn("n", "keyless")).containsExactly("1");
        } finally {
            downstream.execute(
                    "RESET PERSIST",
                    "SET GLOBAL sql_require_primary_key = DEFAULT, sql_generate_invisible_primary_key = DEFAULT, innodb_default_row_format = DEFAULT, log_bin_trust_function_creators = DEFAULT");
            for (MySqlServer server : List.of(upstream, downstream)) {
                server.execute("DROP DATABASE IF EXISTS " + database);
                server.column("SELECT name FROM information_schema.innodb_tablespaces WHERE name = ?", database)
                        .forEach(name -> server.execute("DROP TABLESPACE " + name));
            }
        }
    }

    @Test
    void aTableMadeByHandOrLeftOutIsNoObstacle() {
        write(
                "CREATE SPATIAL REFERENCE SYSTEM 987654 NAME '%s' DEFINITION '%s'"
                        .formatted(
                                database,
                                upstream.value(
                                        "SELECT definition FROM information_schema.st_spatial_reference_systems WHERE srs_id = 4326")),
                "CREATE TABLE places (id INT PRIMARY KEY, p POINT SRID 987654)",
                "CREATE TABLE secrets (id INT PRIMARY KEY)",
                "CREATE VIEW reader AS SELECT id FROM secrets",
                "INSERT INTO places VALUES (1, NULL)");
        try {
            ignore("secrets");
            assertVerdict(
                    check(),
                    DEFINITIONS,
                    FAIL,
                    "spatial reference system 987654",
                    "reader reads " + database + ".secrets");

            ignore("reader");
            assertVerdict(
                    WiredNode.check(drainer.set("syncer.sync-ddl", false)),
                    DEFINITIONS,
                    FAIL,
                    "finds no " + database + ".places");

            drainer.unset("syncer.sync-ddl");
            downstream.execute("CREATE DATABASE " + database);
            tamper("CREATE TABLE places (id INT PRIMARY KEY, p POINT)", "ALTER DATABASE READ ONLY = 1");
            CheckReport report = check();
            paste(downstream, assertVerdict(report, READ_ONLY_SCHEMAS, WARN, database));
            assertOnlyFailures(report);
            WiredNode.catchUp(drainer);
            assertThat(downstreamColumn("id", "places")).containsExactly("1");
        } finally {
            write("DROP TABLE places", "DROP SPATIAL REFERENCE SYSTEM 987654");
        }
    }

    @Test
    void whatReachesIntoAnotherDatabaseNeedsRightsThere() {
        String other = database + "x";
        for (MySqlServer server : List.of(upstream, downstream)) {
            server.execute(
                    "CREATE DATABASE " + other,
                    "CREATE TABLE %s.parent (id INT PRIMARY KEY)".formatted(other),
                    "CREATE FUNCTION %s.one() RETURNS INT DETERMINISTIC RETURN 1".formatted(other));
        }
        write(
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES %s.parent (id))".formatted(other),
                "CREATE VIEW calling AS SELECT %s.one() AS n".formatted(other),
                "CREATE VIEW reading AS SELECT id FROM %s.parent".formatted(other),
                "CREATE USER " + user,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SHOW_ROUTINE ON *.* TO " + user,
                "GRANT ALL ON %s.* TO %s".formatted(database, user));
        drainer.set("source.user", user);
        writeAsTheOwnerOfTheDatabase();

        CheckReport report = check();
        paste(downstream, assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL, "REFERENCES in " + other));
        paste(downstream, assertVerdict(report, DEFINITIONS, FAIL, "calling calls " + other, "reading reads " + other));

        ignore("reading");
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("n", "calling")).containsExactly("1");
    }

    @Test
    void aBrokenViewOrAPartedMergeTableIsNamed() {
        write(
                "CREATE TABLE part (n INT NOT NULL, gone INT) ENGINE = MyISAM",
                "CREATE VIEW stale AS SELECT gone FROM part",
                "ALTER TABLE part DROP gone",
                "CREATE TABLE whole (n INT NOT NULL) ENGINE = MERGE UNION = (part)");
        assertOnlyFailures(check(), DEFINITIONS);

        ignore("whole");
        CheckReport report = check();
        assertVerdict(report, DEFINITIONS, FAIL, "stale is broken upstream");
        assertVerdict(report, MERGE_TABLES, FAIL, "%1$s.whole and its member %1$s.part".formatted(database));
    }

    @Test
    void aProgramIsJudgedAsTheFilterLeavesIt() {
        writeAsTheOwnerOfTheDatabase();
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "CREATE PROCEDURE clean() DELETE FROM t",
                "CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1");
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "t" }
                target = { schema = "%1$s", table = "renamed" }
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s" }
                binlog-filter-rule = ["functions"]
                [syncer.binlog-filter-rule.functions]
                ignore-sql = ["FUNCTION"]
                """.formatted(database));

        assertThat(assertVerdict(check(), DEFINITIONS, FAIL, "clean cannot be routed")
                        .message())
                .doesNotContain("SUPER");
    }

    @Test
    void aTableThatACopyKeepsIsJudgedAsItIsDownstream() {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, CONSTRAINT up FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "CREATE TABLE plain (id INT PRIMARY KEY)");
        WiredNode.catchUp(drainer);
        WiredNode.recopy(drainer, new TableName(database, "child"), new TableName(database, "plain"));
        tamper("ALTER TABLE child DROP FOREIGN KEY up", "ALTER TABLE plain ENGINE = MEMORY");
        assertOnlyFailures(check());

        assertOnlyFailures(
                WiredNode.check(drainer.set("syncer.to.sync-mode", 2)), CheckName.ENGINES, CheckName.FOREIGN_KEYS);
        assertOnlyFailures(
                WiredNode.check(drainer.unset("syncer.to.sync-mode").set("syncer.sync-ddl", false)),
                CheckName.ENGINES,
                CheckName.FOREIGN_KEYS);
        drainer.unset("syncer.sync-ddl");
        ignoreSql("CREATE TABLE .plain.");
        assertOnlyFailures(check(), CheckName.ENGINES);
    }

    @Test
    void aTableWhoseCreateIsIgnoredMustBeThereForTheCopy() {
        write(
                "CREATE TABLE made (id INT PRIMARY KEY)",
                "CREATE TABLE own (id INT PRIMARY KEY)",
                "INSERT INTO own VALUES (1)");
        ignoreSql("CREATE TABLE .own.");

        Verdict verdict = assertVerdict(check(), DEFINITIONS, FAIL, "finds no " + database + ".own");
        assertThat(verdict.message()).doesNotContain("made");

        downstream.execute("CREATE DATABASE " + database);
        tamper("CREATE TABLE own (id INT PRIMARY KEY)");
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("id", "own")).containsExactly("1");
    }

    private void ignoreSql(String pattern) {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s" }
                binlog-filter-rule = ["text"]
                [syncer.binlog-filter-rule.text]
                ignore-sql = ["%s"]
                """.formatted(database, pattern));
    }

    @Test
    void aMergedTableIsMadeLikeTheSourceThatFitsAll() {
        write(
                "CREATE TABLE part_1 (id INT PRIMARY KEY, e ENUM('a'))",
                "CREATE TABLE part_2 (id INT PRIMARY KEY, e ENUM('a', 'b'))",
                "CREATE TABLE part_3 (id INT PRIMARY KEY, e ENUM('b'))",
                "INSERT INTO part_1 VALUES (1, 'a')",
                "INSERT INTO part_2 VALUES (2, 'b')");
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%1$s", table = "part_*" }
                target = { schema = "%1$s", table = "whole" }
                """.formatted(database));
        CheckReport withThird = check();

        write("DROP TABLE part_3");
        assertOnlyFailures(check());
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("e", "whole")).containsExactly("a", "b");
        assertVerdict(withThird, CheckName.TABLES, FAIL, "made like %s.part_2".formatted(database), "part_3");
    }

    private void ignore(String table) {
        drainer.append("[[syncer.ignore-table]]\ndb-name = \"%s\"\ntbl-name = \"%s\"".formatted(database, table));
    }

    @Test
    void aRuleThatNamesNothingFails() {
        assertVerdict(check(), FILTER, WARN, database);
        assertVerdict(WiredNode.check(drainer.replicate("~^nowhere")), FILTER, FAIL, "nowhere");

        write("CREATE TABLE orders (id INT PRIMARY KEY)");
        assertVerdict(WiredNode.check(drainer.replicate(database, "~^later_")), FILTER, WARN, "later_");

        drainer.append("[[syncer.replicate-do-table]]\ndb-name = \"%s\"\ntbl-name = \"ordres\"".formatted(database));
        assertVerdict(check(), FILTER, FAIL, "replicate-do-table " + database + ".ordres");
        assertVerdict(WiredNode.check(drainer.startAt("latest")), FILTER, WARN, "ordres");
    }

    @Test
    void whatTheAccountCannotSeeIsNotLeftOut() {
        String hidden = database + "x";
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "CREATE DATABASE " + hidden,
                "CREATE PROCEDURE %s.p() SELECT 1".formatted(hidden),
                "CREATE USER %s WITH MAX_USER_CONNECTIONS 4".formatted(user),
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user,
                "GRANT SELECT, LOCK TABLES, SHOW VIEW ON %s.* TO %s".formatted(database, user));
        drainer.set("source.user", user).replicate(database + "x?");

        CheckReport report = check();
        paste(upstream, assertVerdict(report, ACCOUNT_LIMITS, FAIL, "MAX_USER_CONNECTIONS 4"));
        paste(upstream, assertVerdict(report, UPSTREAM_PRIVILEGES, FAIL, "SHOW DATABASES", "SHOW_ROUTINE", "EVENT"));
        paste(upstream, assertVerdict(check(), UPSTREAM_PRIVILEGES, FAIL, "in " + hidden));

        assertAllPass(check());
        WiredNode.catchUp(drainer);
        assertThat(downstream.column(
                        "SELECT routine_name FROM information_schema.routines WHERE routine_schema = ?", hidden))
                .containsExactly("p");
    }

    @Test
    void aStoreOnAnotherServerMustTakeWrites() {
        write("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE USER " + user, "GRANT SELECT ON tidb_binlog.* TO " + user);
        drainer.set("syncer.to.checkpoint.host", upstream.host())
                .set("syncer.to.checkpoint.port", upstream.port())
                .set("syncer.to.checkpoint.user", user);

        paste(
                upstream,
                assertVerdict(check(), CHECKPOINT_STORE, FAIL, "lacks INSERT, UPDATE, DELETE, CREATE in tidb_binlog"));

        assertVerdict(check(), CHECKPOINT_STORE, PASS);
        WiredNode.catchUp(drainer);
    }
}
