package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.BINLOG_ROW_METADATA;
import static io.drainer.spi.check.CheckName.DOWNSTREAM;
import static io.drainer.spi.check.CheckName.DOWNSTREAM_PRIVILEGES;
import static io.drainer.spi.check.CheckName.ENGINES;
import static io.drainer.spi.check.CheckName.LOOP;
import static io.drainer.spi.check.CheckName.REPLICA_UPDATES;
import static io.drainer.spi.check.CheckName.TABLE_KINDS;
import static io.drainer.spi.check.CheckName.UPSTREAM;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.PASS;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.check.Prechecks;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MariaDbChecksIT extends FlavourChecks {
    MariaDbChecksIT() {
        super(ServerKind.MARIADB);
    }

    @Override
    String upstreamGrants() {
        return "On a MariaDB upstream, in place of that";
    }

    @Test
    void theDefaultRoleAndPublicCount() throws IOException {
        write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        upstream.execute("CREATE ROLE %1$s_inner, %1$s_outer".formatted(user));
        upstream.execute(DocumentedGrants.under(upstreamGrants(), database, user + "_inner"));
        upstream.execute("GRANT %1$s_inner TO %1$s_outer".formatted(user), "GRANT %1$s_outer TO %1$s".formatted(user));
        // The account's own grant on the database does not hide that of PUBLIC.
        downstream.execute(
                "GRANT ALL ON tidb_binlog.* TO " + user,
                "GRANT SELECT ON %s.* TO %s".formatted(database, user),
                "GRANT ALL ON `%s%%`.* TO PUBLIC".formatted(database));
        try {
            assertVerdict(
                    WiredNode.check(asUser()),
                    UPSTREAM_PRIVILEGES,
                    FAIL,
                    "BINLOG MONITOR",
                    "SET DEFAULT ROLE that_role FOR");
            upstream.execute("SET DEFAULT ROLE %1$s_outer FOR %1$s".formatted(user));

            CheckReport report = WiredNode.check(drainer);
            assertVerdict(report, UPSTREAM_PRIVILEGES, PASS);
            assertVerdict(report, DOWNSTREAM_PRIVILEGES, PASS);
            WiredNode.catchUp(drainer);
            assertThat(downstreamColumn("id", "t")).containsExactly("1");
        } finally {
            downstream.execute(
                    "REVOKE ALL ON `%s%%`.* FROM PUBLIC".formatted(database),
                    // No statement drops the role that the grant has made.
                    "DELETE FROM mysql.global_priv WHERE user = 'PUBLIC'",
                    "FLUSH PRIVILEGES");
        }
    }

    @Test
    void aCopyOfInnoDbTablesNeedsNeitherLocksNorReferences() throws IOException {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1)",
                "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES t (id))",
                "CREATE TABLE loose (n INT) ENGINE = Aria");
        grant(upstream, upstreamGrants());
        grant(upstream, "On a MySQL 5.7 or MariaDB upstream, for a first copy");
        upstream.execute("REVOKE LOCK TABLES ON %s.* FROM %s".formatted(database, user));
        grant(downstream, "On the downstream");
        downstream.execute("REVOKE REFERENCES ON %s.* FROM %s".formatted(database, user));
        assertVerdict(WiredNode.check(asUser().startAt("snapshot")), UPSTREAM_PRIVILEGES, FAIL, "lacks LOCK TABLES");

        write("DROP TABLE loose");
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    void settingsThatGetInTheWayOfDdlAreForeseen() throws IOException {
        try (MySqlServer strict = MySqlServer.builder(ServerKind.MARIADB)
                .withoutTls()
                .throwaway()
                .options("--secure-timestamp=REPLICATION")
                .start()) {
            strict.execute("CREATE USER %s IDENTIFIED BY 'secret'".formatted(user));
            grant(strict, "On the downstream");
            strict.execute("SET GLOBAL enforce_storage_engine = Aria");
            grant(upstream, upstreamGrants());
            write("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            CheckReport report = WiredNode.check(asUser().set("syncer.to.port", strict.port()));

            assertVerdict(report, DOWNSTREAM_PRIVILEGES, WARN, "secure_timestamp is REPLICATION");
            paste(strict, assertVerdict(report, ENGINES, FAIL, "the engine Aria", database + ".t"));
            write("ALTER TABLE t ADD since DATETIME(6) NOT NULL DEFAULT NOW(6)");
            paste(strict, assertVerdict(WiredNode.check(drainer), DOWNSTREAM_PRIVILEGES, FAIL, "BINLOG REPLAY"));

            WiredNode.catchUp(drainer);
            String since = "SELECT CAST(since AS CHAR) FROM %s.t".formatted(database);
            assertThat(strict.value(since)).isEqualTo(upstream.value(since));
        }
    }

    @Test
    void filesNeedTheRowMetadata() {
        try {
            paste(upstream, assertVerdict(checkForFiles(), BINLOG_ROW_METADATA, FAIL, "NO_LOG"));
            assertOnlyFailures(checkForFiles());
        } finally {
            upstream.execute("SET GLOBAL binlog_row_metadata = NO_LOG");
        }
    }

    @Test
    void aNamedChannelIsFound() {
        write("CREATE TABLE t (id INT PRIMARY KEY)");
        List<String> end = downstream.rows("SHOW MASTER STATUS").get(0);
        upstream.execute(
                "CHANGE MASTER 'back' TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_SSL = 0, MASTER_LOG_FILE = '%s', MASTER_LOG_POS = %s"
                        .formatted(downstream.host(), downstream.port(), end.get(0), end.get(1)),
                "START SLAVE 'back' IO_THREAD");
        try {
            Polling.until(
                    () -> downstream
                            .column("SELECT command FROM information_schema.processlist")
                            .contains("Binlog Dump"),
                    () -> "the replica does not connect");
            CheckReport report = WiredNode.check(drainer);

            assertVerdict(report, REPLICA_UPDATES, FAIL, "is a replica with log_slave_updates OFF");
            paste(upstream, assertVerdict(report, LOOP, FAIL, "STOP SLAVE 'back'"));
            assertVerdict(WiredNode.check(drainer), LOOP, PASS);
        } finally {
            upstream.execute("STOP SLAVE 'back'", "RESET SLAVE 'back' ALL");
        }
    }

    @Test
    void oneConnectionWatchesForTheUpstreamBecomingAReplica() {
        try (TcpProxy proxy = TcpProxy.to(upstream)) {
            WiredNode.withUpstream(drainer.upstreamVia(proxy), (node, side) -> {
                Prechecks checks = side.prechecks();
                checks.requireStill(true);
                int logins = proxy.connectionsAccepted();
                IntStream.range(0, 5).forEach(turn -> checks.requireStill(false));

                upstream.execute("CHANGE MASTER 'late' TO MASTER_HOST = '%s', MASTER_PORT = %d"
                        .formatted(downstream.host(), downstream.port()));
                try {
                    assertThatThrownBy(() -> checks.requireStill(false)).hasMessageContaining("is a replica with");
                } finally {
                    upstream.execute("RESET SLAVE 'late' ALL");
                    checks.disconnect();
                }
                assertThat(proxy.connectionsAccepted()).isEqualTo(logins + 1);
                Polling.until(() -> proxy.connectionsOpen() == 0, () -> "a connection stays open");
                return node;
            });
        }
    }

    @Test
    void anAccountWithFewConnectionsAsksSeldomAndKeepsNone() throws IOException {
        grant(upstream, upstreamGrants());
        upstream.execute("ALTER USER %s WITH MAX_USER_CONNECTIONS 3".formatted(user));
        try (TcpProxy proxy = TcpProxy.to(upstream)) {
            WiredNode.withUpstream(asUser().upstreamVia(proxy), (node, side) -> {
                side.prechecks().requireStill(true);
                int logins = proxy.connectionsAccepted();
                IntStream.range(0, 100).forEach(turn -> side.prechecks().requireStill(false));

                assertThat(proxy.connectionsAccepted()).isEqualTo(logins + 2);
                Polling.until(() -> proxy.connectionsOpen() == 0, () -> "a connection stays open");
                return node;
            });
        }
    }

    @Test
    void tablesThatCannotBeReplicatedAreNamedWithoutACopy() {
        write(
                "CREATE SEQUENCE numbers",
                "CREATE TABLE aria (id INT PRIMARY KEY) ENGINE = Aria",
                "CREATE TABLE typed (id UUID PRIMARY KEY, ip INET6, note TEXT, UNIQUE KEY one_note (note))",
                "CREATE TABLE versioned (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");
        upstream.execute("SET GLOBAL mysql56_temporal_format = OFF");
        try {
            write("CREATE TABLE old (id INT PRIMARY KEY, at DATETIME(3))");
        } finally {
            upstream.execute("SET GLOBAL mysql56_temporal_format = ON");
        }
        drainer.startFromNow();

        assertThat(assertVerdict(
                                WiredNode.check(drainer), TABLE_KINDS, FAIL, database + ".versioned", database + ".old")
                        .message())
                .doesNotContain(".numbers", ".aria", ".typed");

        drainer.set("syncer.to.port", SharedServers.downstream().port());
        assertVerdict(
                WiredNode.check(drainer),
                TABLE_KINDS,
                FAIL,
                database + ".versioned",
                "numbers is a sequence",
                "aria has the engine Aria",
                "typed has the UUID column id and the INET6 column ip and the long unique key one_note");

        assertVerdict(checkForFiles(), TABLE_KINDS, FAIL, database + ".versioned", database + ".old");
        write("ALTER TABLE versioned DROP SYSTEM VERSIONING", "ALTER TABLE old FORCE");
        assertVerdict(checkForFiles(), TABLE_KINDS, PASS);
    }

    @Test
    @Tag("long")
    void loginsThatTheNodeLacksAreRefusedByName() {
        upstream.execute("INSTALL SONAME 'auth_ed25519'");
        try {
            upstream.execute("ALTER USER %s IDENTIFIED VIA ed25519 USING PASSWORD('secret')".formatted(user));
            downstream.execute("ALTER USER %s IDENTIFIED VIA unix_socket".formatted(user));

            CheckReport report = WiredNode.check(asUser());

            assertVerdict(report, UPSTREAM, FAIL, "plugin client_ed25519", "IDENTIFIED BY");
            assertVerdict(report, DOWNSTREAM, FAIL, "Unix socket", "IDENTIFIED BY");
        } finally {
            upstream.execute("DROP USER " + user, "UNINSTALL SONAME 'auth_ed25519'");
        }
    }
}
