package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertAllPass;
import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.DEFINITIONS;
import static io.drainer.spi.check.CheckName.DOWNSTREAM_PRIVILEGES;
import static io.drainer.spi.check.CheckName.POSITION;
import static io.drainer.spi.check.CheckName.TABLES;
import static io.drainer.spi.check.CheckName.TRIGGERS;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.spi.check.Verdict;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The least privileges, taken from the manual's own text. */
@Timeout(180)
class PrivilegesIT extends ReplicationTest {
    private final String user = SharedServers.uniqueName("user");

    @BeforeEach
    void createAccounts() {
        upstream.execute("CREATE USER " + user);
        downstream.execute("CREATE USER " + user);
        drainer.set("source.user", user).set("syncer.to.user", user);
    }

    private String[] documented(String heading, String grantee) throws IOException {
        return DocumentedGrants.under(heading, database, grantee);
    }

    private void grant(MySqlServer server, String heading, boolean throughRoles) throws IOException {
        if (throughRoles) {
            server.execute("CREATE ROLE %1$s_inner, %1$s_outer".formatted(user));
            server.execute(documented(heading, user + "_inner"));
            server.execute(
                    "GRANT %1$s_inner TO %1$s_outer".formatted(user), "GRANT %1$s_outer TO %1$s".formatted(user));
        } else {
            server.execute(documented(heading, user));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theDocumentedPrivilegesSufficeForARun(boolean throughRoles) throws IOException {
        grant(upstream, "On the upstream", throughRoles);
        grant(downstream, "On the downstream", throughRoles);
        if (throughRoles) {
            String activation = "SET DEFAULT ROLE ALL TO `" + user + "`@`%`";
            CheckReport inactive = WiredNode.check(drainer);
            assertVerdict(inactive, UPSTREAM_PRIVILEGES, FAIL, activation);
            assertVerdict(inactive, DOWNSTREAM_PRIVILEGES, FAIL, activation);
            upstream.execute(activation);
            downstream.execute(activation);
        }
        write(
                "CREATE TABLE a (id INT PRIMARY KEY, n INT, j JSON)",
                "CREATE TABLE b LIKE a",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE)",
                "INSERT INTO a VALUES (1, 0, '{\"k\": 1.5}'), (2, 0, NULL)",
                "INSERT INTO child VALUES (1), (2)",
                "UPDATE a SET n = 1",
                "DELETE FROM a WHERE id = 2",
                "CREATE INDEX by_n ON a (n)",
                "ALTER TABLE b ADD s TEXT",
                "RENAME TABLE a TO swapping, b TO a, swapping TO b",
                "TRUNCATE a",
                "DROP TABLE a",
                "CREATE VIEW v AS SELECT id FROM b",
                "CREATE OR REPLACE VIEW v AS SELECT n FROM b",
                "CREATE PROCEDURE p() SELECT 1",
                "DROP PROCEDURE p",
                "CREATE EVENT e ON SCHEDULE EVERY 1 YEAR DISABLE DO DO 1",
                "DROP EVENT e",
                "DROP VIEW v");

        WiredNode.catchUp(drainer);

        assertEqualSides();
        assertAllPass(WiredNode.check(drainer));
    }

    @Test
    void theDocumentedPrivilegesSufficeForAFirstCopy() throws IOException {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1)",
                "CREATE TABLE child (id INT PRIMARY KEY, n INT, FOREIGN KEY (id) REFERENCES t (id))",
                "ALTER TABLE child ALTER n DROP DEFAULT",
                "CREATE TABLE loose (id INT PRIMARY KEY) ENGINE = MyISAM",
                "CREATE FUNCTION same(n INT) RETURNS INT DETERMINISTIC RETURN n",
                "CREATE VIEW inner_view AS SELECT same(id) AS id FROM t",
                "CREATE VIEW v AS SELECT id FROM inner_view, JSON_TABLE('[1]', '$[*]' COLUMNS (n INT PATH '$')) j",
                "CREATE PROCEDURE p() SELECT 1",
                "CREATE EVENT e ON SCHEDULE EVERY 1 YEAR DISABLE DO DO 1");
        assertVerdict(WiredNode.check(drainer.startAt("snapshot")), UPSTREAM_PRIVILEGES, FAIL, "SELECT, LOCK TABLES");
        grant(downstream, "On the downstream", false);
        upstream.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
        assertVerdict(WiredNode.check(drainer.startAt("snapshot")), UPSTREAM_PRIVILEGES, FAIL, "SELECT, LOCK TABLES");

        grant(upstream, "On the upstream", false);
        grant(upstream, "On the upstream, for a first copy", false);
        CheckReport report = WiredNode.check(drainer);
        assertOnlyFailures(report, DEFINITIONS);
        assertVerdict(report, DEFINITIONS, FAIL, "v is not shown", "same takes SUPER");
        upstream.execute("GRANT EXECUTE ON FUNCTION %s.same TO %s".formatted(database, user));
        downstream.execute("SET GLOBAL log_bin_trust_function_creators = ON");
        try {
            WiredNode.catchUp(drainer);
        } finally {
            downstream.execute("SET GLOBAL log_bin_trust_function_creators = DEFAULT");
        }

        assertThat(downstreamColumn("id", "v")).containsExactly("1");
        assertThat(downstream.column(
                        "SELECT routine_name FROM information_schema.routines WHERE routine_schema = ?"
                                + " UNION SELECT event_name FROM information_schema.events WHERE event_schema = ?",
                        database,
                        database))
                .containsExactlyInAnyOrder("p", "e", "same");
    }

    @Test
    void theDocumentedPrivilegesSufficeForRowsAloneWithAStoreElsewhere() throws IOException {
        downstream.execute("CREATE DATABASE " + database);
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        tamper("CREATE TABLE t (id INT PRIMARY KEY)");
        drainer.startFromNow().set("syncer.sync-ddl", false).set("syncer.to.checkpoint.type", "file");
        write("INSERT INTO t VALUES (1)");
        grant(upstream, "On the upstream", false);
        downstream.execute("GRANT ALL ON %s.* TO %s".formatted(database, user));
        assertVerdict(WiredNode.check(drainer), DOWNSTREAM_PRIVILEGES, FAIL, "in tidb_binlog");

        downstream.execute("REVOKE ALL ON %s.* FROM %s".formatted(database, user));
        grant(downstream, "On the downstream, with sync-ddl = false", false);
        assertAllPass(WiredNode.check(drainer));
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("id", "t")).containsExactly("1");
    }

    @Test
    void whatTheBacklogNeedsFailsTheCheckButHoldsUpNoNodeThatHasRun() throws IOException {
        grant(upstream, "On the upstream", false);
        grant(downstream, "On the downstream", false);
        downstream.execute("REVOKE INDEX ON %s.* FROM %s".formatted(database, user));
        write("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "ALTER TABLE t ADD INDEX (n)");
        assertVerdict(WiredNode.check(drainer), DOWNSTREAM_PRIVILEGES, WARN, "INDEX");
        WiredNode.catchUp(drainer);

        write(
                "INSERT INTO t VALUES (1, 1)",
                "DROP INDEX n ON t",
                "CREATE FUNCTION unseen() RETURNS INT DETERMINISTIC RETURN 1");
        CheckReport report = WiredNode.check(drainer);

        assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL, "INDEX in %s (for DDL in the backlog)".formatted(database));
        assertVerdict(report, DEFINITIONS, FAIL, "unseen takes SUPER");
        assertThat(WiredNode.run(drainer)).isInstanceOf(Outcome.Stopped.class);
        assertThat(downstreamColumn("id", "t")).containsExactly("1");
    }

    /** Both patterns have their first wildcard in one place, so MySQL may heed either. */
    @Test
    void grantsThatMatchEquallyWellRefuseNoStart() {
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        drainer.set("source.user", MySqlServer.USER);
        String exact = database.replace("_", "\\_");
        downstream.execute(
                "GRANT ALL ON tidb_binlog.* TO " + user,
                "GRANT ALL ON `%s%%`.* TO %s".formatted(exact, user),
                "GRANT SELECT ON `%s%%%%`.* TO %s".formatted(exact, user));

        Verdict doubt = assertVerdict(
                WiredNode.check(drainer),
                DOWNSTREAM_PRIVILEGES,
                WARN,
                "INSERT, UPDATE, DELETE in " + database,
                "heeds");

        paste(downstream, doubt);
        assertAllPass(WiredNode.check(drainer));
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void readOnlyRightsSufficeForEveryCheck() throws IOException {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
        WiredNode.catchUp(drainer.set("source.user", MySqlServer.USER).set("syncer.to.user", MySqlServer.USER));
        tamper("ALTER TABLE parent ADD extra INT");
        CheckReport asRoot = WiredNode.check(drainer);
        grant(upstream, "On the upstream", false);
        grant(downstream, "On the downstream, for check alone", false);

        CheckReport report = WiredNode.check(drainer.set("source.user", user).set("syncer.to.user", user));

        assertThat(report.verdicts().keySet()).isEqualTo(asRoot.verdicts().keySet());
        assertThat(report.start()).isEqualTo(asRoot.start());
        assertOnlyFailures(report, DOWNSTREAM_PRIVILEGES, TABLES);
        assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL, "lacks INSERT, UPDATE, DELETE in " + database);
        assertVerdict(report, TRIGGERS, WARN, "cannot be seen");
    }

    @Test
    void theFixesGrantAllThatIsLacking() {
        write("CREATE TABLE t (id INT PRIMARY KEY)");

        CheckReport report = WiredNode.check(drainer);
        Verdict upstreamNeeds =
                assertVerdict(report, UPSTREAM_PRIVILEGES, FAIL, "REPLICATION SLAVE", "REPLICATION CLIENT");
        Verdict downstreamNeeds = assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL, "tidb_binlog");
        assertVerdict(report, POSITION, FAIL, "cannot be used");
        assertThat(WiredNode.refusal(drainer)).hasMessageContainingAll(upstreamNeeds.fix(), downstreamNeeds.fix());

        paste(upstream, upstreamNeeds);
        paste(downstream, downstreamNeeds);
        paste(downstream, assertVerdict(WiredNode.check(drainer), TRIGGERS, WARN));
        assertAllPass(WiredNode.check(drainer));
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }
}
