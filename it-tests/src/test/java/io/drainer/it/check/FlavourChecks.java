package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.BINLOG_FORMAT;
import static io.drainer.spi.check.CheckName.BINLOG_RETENTION;
import static io.drainer.spi.check.CheckName.BINLOG_ROW_IMAGE;
import static io.drainer.spi.check.CheckName.CONSTRAINT_NAMES;
import static io.drainer.spi.check.CheckName.DOWNSTREAM;
import static io.drainer.spi.check.CheckName.DOWNSTREAM_PRIVILEGES;
import static io.drainer.spi.check.CheckName.ENGINES;
import static io.drainer.spi.check.CheckName.EVENTS;
import static io.drainer.spi.check.CheckName.FOREIGN_KEYS;
import static io.drainer.spi.check.CheckName.KEYS;
import static io.drainer.spi.check.CheckName.PACKET_SIZE;
import static io.drainer.spi.check.CheckName.REPLICA_UPDATES;
import static io.drainer.spi.check.CheckName.SAME_SERVER;
import static io.drainer.spi.check.CheckName.TRIGGERS;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.verify.InProcess;
import io.drainer.spi.check.CheckName;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the checks must find, and what their fixes must mend, on any server that is not MySQL 8. */
@Timeout(180)
abstract class FlavourChecks extends ReplicationTest {
    final String user = SharedServers.uniqueName("user");

    FlavourChecks(ServerKind kind) {
        super(kind, kind);
    }

    @BeforeEach
    void createAccounts() {
        List.of(upstream, downstream)
                .forEach(server -> server.execute("CREATE USER %s IDENTIFIED BY 'secret'".formatted(user)));
    }

    /** The heading of the manual's grants for the stream. */
    abstract String upstreamGrants();

    Drainer asUser() {
        return drainer.set("source.user", user)
                .set("source.password", "secret")
                .set("syncer.to.user", user)
                .set("syncer.to.password", "secret");
    }

    void grant(MySqlServer server, String heading) throws IOException {
        server.execute(DocumentedGrants.under(heading, database, user));
    }

    @Test
    void theDocumentedPrivilegesSufficeForCopyStreamAndVerify() throws IOException {
        write(
                "CREATE TABLE a (id INT PRIMARY KEY, n INT, j JSON)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE)",
                "CREATE TABLE loose (id INT PRIMARY KEY) ENGINE = MyISAM",
                "INSERT INTO a VALUES (1, 0, '{\"k\": 1.5}'), (2, 0, NULL)",
                "INSERT INTO child VALUES (1), (2)",
                "INSERT INTO loose VALUES (1)",
                "CREATE VIEW v AS SELECT id FROM child",
                "CREATE PROCEDURE p() SELECT 1",
                "CREATE EVENT e ON SCHEDULE EVERY 1 YEAR DISABLE DO DO 1");
        grant(upstream, upstreamGrants());
        grant(upstream, "On a MySQL 5.7 or MariaDB upstream, for a first copy");
        grant(downstream, "On the downstream");
        assertOnlyFailures(WiredNode.check(asUser().startAt("snapshot")));
        WiredNode.catchUp(drainer);
        assertThat(programs()).containsExactly("e", "p");

        write(
                "CREATE TABLE b LIKE loose",
                "UPDATE a SET n = 1",
                "DELETE FROM a WHERE id = 2",
                "CREATE INDEX by_n ON a (n)",
                "ALTER TABLE b ADD s TEXT",
                "RENAME TABLE loose TO swapping, b TO loose, swapping TO b",
                "TRUNCATE loose",
                "DROP TABLE loose",
                "CREATE OR REPLACE VIEW v AS SELECT n FROM a",
                "DROP PROCEDURE p",
                "CREATE PROCEDURE q() SELECT 2",
                "DROP EVENT e");
        WiredNode.catchUp(drainer);

        assertThat(programs()).containsExactly("q");
        assertThat(downstreamColumn("n", "v")).containsExactly("1");
        assertThat(downstreamColumn("id", "child")).containsExactly("1");
        assertThat(downstreamColumn("id", "b")).containsExactly("1");
        InProcess.assertAllEqual(InProcess.verify(drainer, 100).values());
    }

    private List<String> programs() {
        return downstream.column(
                "SELECT routine_name FROM information_schema.routines WHERE routine_schema = ?"
                        + " UNION SELECT event_name FROM information_schema.events WHERE event_schema = ? ORDER BY 1",
                database,
                database);
    }

    @Test
    void theFixesGrantAllThatIsLackingAndShowNoHash() {
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)", "CREATE PROCEDURE p() SELECT 1");
        CheckReport report = WiredNode.check(asUser().startAt("snapshot"));

        assertThat(report.toString()).doesNotContain(upstream.value("SELECT PASSWORD('secret')"));
        assertVerdict(report, REPLICA_UPDATES, FAIL, "may not see whether the upstream is a replica");
        paste(upstream, assertVerdict(report, UPSTREAM_PRIVILEGES, FAIL, "GRANT SELECT ON mysql.proc"));
        paste(downstream, assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL));

        assertOnlyFailures(WiredNode.check(drainer));
        WiredNode.catchUp(drainer);
        assertThat(downstreamColumn("id", "t")).containsExactly("1");
        assertThat(programs()).containsExactly("p");
    }

    @Test
    @Tag("long")
    void theFixesOfSettingsAreTakenByTheServer() {
        downstream.execute("GRANT ALL ON %s.* TO %s".formatted(database, user));
        asUser().set("source.user", MySqlServer.USER).unset("source.password");
        boolean inDays = upstream.kind() == ServerKind.MYSQL_5_7;
        String expiry = inDays ? "expire_logs_days" : "binlog_expire_logs_seconds";
        try {
            upstream.execute("SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL");
            upstream.execute("SET GLOBAL %s = %d".formatted(expiry, inDays ? 2 : 7200));
            downstream.execute("SET GLOBAL max_allowed_packet = 4194304, GLOBAL read_only = ON");
            CheckReport report = WiredNode.check(drainer);

            paste(upstream, assertVerdict(report, BINLOG_FORMAT, FAIL, "MIXED", "option file"));
            paste(upstream, assertVerdict(report, BINLOG_ROW_IMAGE, WARN, "MINIMAL"));
            paste(upstream, assertVerdict(report, BINLOG_RETENTION, inDays ? PASS : WARN, "hours, by " + expiry));
            paste(downstream, assertVerdict(report, PACKET_SIZE, WARN));
            paste(downstream, assertVerdict(report, DOWNSTREAM, WARN, "read-only"));
            assertVerdict(report, REPLICA_UPDATES, WARN, "set log_slave_updates = ON");

            CheckReport mended = WiredNode.check(drainer);
            for (CheckName name : List.of(BINLOG_FORMAT, BINLOG_ROW_IMAGE, BINLOG_RETENTION, PACKET_SIZE, DOWNSTREAM)) {
                assertVerdict(mended, name, PASS);
            }
        } finally {
            upstream.execute(
                    "SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_image = FULL, GLOBAL %s = 0".formatted(expiry));
            downstream.execute("SET GLOBAL max_allowed_packet = 67108864, GLOBAL read_only = OFF");
        }
    }

    @Test
    void anAccountThatMayOnlyReadFindsWhatWouldMakeTheSidesDiffer() throws IOException {
        write(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "CREATE TABLE keyless (n INT)");
        downstream.execute("CREATE DATABASE " + database);
        tamper(
                "CREATE TABLE parent (id INT PRIMARY KEY) ENGINE = MEMORY",
                "CREATE TABLE child (id INT PRIMARY KEY)",
                "CREATE TABLE keyless (n INT)",
                "CREATE TRIGGER again AFTER INSERT ON child FOR EACH ROW SET @n = 1",
                "CREATE PROCEDURE sweep() DELETE FROM keyless",
                "CREATE EVENT nightly ON SCHEDULE EVERY 1 YEAR DO CALL sweep()");
        grant(upstream, upstreamGrants());
        grant(downstream, "On the downstream");

        CheckReport report = WiredNode.check(asUser().startFromNow());

        assertOnlyFailures(report, TRIGGERS, ENGINES, FOREIGN_KEYS);
        assertVerdict(report, FOREIGN_KEYS, FAIL, "cascades only upstream");
        assertVerdict(report, EVENTS, WARN, "cannot be seen", "GRANT SELECT ON mysql.proc");
        paste(downstream, assertVerdict(report, TRIGGERS, FAIL, "again"));
        paste(downstream, assertVerdict(report, ENGINES, FAIL, "MEMORY downstream"));
        if (upstream.kind() == ServerKind.MARIADB) {
            paste(upstream, assertVerdict(report, KEYS, WARN, "INVISIBLE"));
        } else {
            assertVerdict(report, KEYS, WARN, "of columns that they have already");
        }
        downstream.execute("GRANT SELECT ON mysql.proc TO " + user);
        CheckReport later = WiredNode.check(drainer);
        assertOnlyFailures(later, FOREIGN_KEYS);
        paste(downstream, assertVerdict(later, EVENTS, WARN, "nightly writes %s.keyless".formatted(database)));
    }

    @Test
    void routedForeignKeysOfOneNameCollideButChecksDoNot() throws IOException {
        String other = database + "_other";
        upstream.execute("CREATE DATABASE " + other, "GRANT SELECT ON %s.* TO %s".formatted(other, user));
        for (String table : List.of(database + ".a", other + ".b")) {
            upstream.execute("""
                    CREATE TABLE %1$s (id INT PRIMARY KEY, up INT, CONSTRAINT positive CHECK (id > 0),
                        CONSTRAINT to_parent FOREIGN KEY (up) REFERENCES %1$s (id))""".formatted(table));
        }
        grant(upstream, upstreamGrants());
        drainer.set("source.user", user)
                .set("source.password", "secret")
                .replicate(database, other)
                .startAt("snapshot")
                .append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "b" }
                target = { schema = "%s", table = "b" }
                """.formatted(other, database));

        assertThat(assertVerdict(WiredNode.check(drainer), CONSTRAINT_NAMES, FAIL, "to_parent")
                        .message())
                .doesNotContain("positive");
    }

    @Test
    void triggersAreFoundInDatabasesWhoseNamesDifferOnlyInCase() {
        String upper = Ascii.toUpperCase(database);
        upstream.execute("CREATE DATABASE " + upper);
        for (String name : List.of(database, upper)) {
            String create = "CREATE TABLE %s.t (id INT PRIMARY KEY)".formatted(name);
            upstream.execute(create);
            downstream.execute(
                    "CREATE DATABASE " + name,
                    create,
                    "CREATE TRIGGER %1$s.again AFTER INSERT ON %1$s.t FOR EACH ROW SET @n = 1".formatted(name));
        }

        assertVerdict(WiredNode.check(drainer.startFromNow()), TRIGGERS, FAIL, "on " + database, "on " + upper);
    }

    @Test
    void oneServerOnBothSidesIsRefused() {
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        assertVerdict(WiredNode.check(drainer), SAME_SERVER, PASS);
        assertVerdict(
                WiredNode.check(drainer.set("syncer.to.port", upstream.port())), SAME_SERVER, FAIL, "same server");
    }

    CheckReport checkForFiles() {
        return WiredNode.check(
                drainer.unset("syncer.to").set("syncer.db-type", "file").startAt("latest"));
    }
}
