package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.spi.check.CheckName.DEFINITIONS;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.spi.check.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Before a copy to another flavour, {@code check} names all that cannot be kept; and each remedy that it gives works. */
@Timeout(180)
class UpgradeReportIT {
    private final String database = SharedServers.uniqueName("upgrade");

    @TempDir
    private Path folder;

    private MySqlServer upstream;
    private MySqlServer downstream;
    private Drainer drainer;

    private void between(MySqlServer from, MySqlServer to) {
        upstream = from;
        downstream = to;
        drainer = Drainer.of(folder, database, from, to).replicate(database).startAt("snapshot");
        upstream.execute("CREATE DATABASE " + database + " COLLATE utf8mb4_general_ci");
    }

    @AfterEach
    void stopNode() {
        drainer.close();
    }

    @Test
    void fromMySql57() {
        between(SharedServers.upstream(ServerKind.MYSQL_5_7), SharedServers.downstream());
        write(
                "CREATE TABLE groups (rank INT PRIMARY KEY, seen TIMESTAMP, CHECK (rank > 5))",
                "CREATE TABLE visits (day INT PRIMARY KEY) ENGINE=MyISAM PARTITION BY HASH (day)",
                "CREATE TABLE tags (id INT PRIMARY KEY, kind ENUM('" + "x".repeat(300) + "'))",
                "CREATE TABLE secrets (id INT PRIMARY KEY, s VARCHAR(9))",
                "CREATE VIEW fine AS SELECT rank FROM groups",
                "CREATE VIEW plain AS SELECT DECODE(s, 'key') AS s FROM secrets",
                "CREATE PROCEDURE harmless () SELECT rank FROM groups",
                "CREATE PROCEDURE sorted () BEGIN DELETE FROM secrets; SELECT rank FROM groups GROUP BY rank DESC; END",
                "CREATE PROCEDURE cached () SELECT @@query_cache_size",
                "CREATE FUNCTION bin_to_uuid (b BLOB) RETURNS TEXT DETERMINISTIC RETURN HEX(b)",
                "CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO UPDATE secrets SET s = ENCRYPT(s)",
                "CREATE TRIGGER ranked BEFORE UPDATE ON groups FOR EACH ROW SET @top = (SELECT MAX(rank) FROM groups)",
                "CREATE TRIGGER hashed BEFORE INSERT ON secrets FOR EACH ROW SET NEW.s = PASSWORD(NEW.s)",
                "INSERT INTO groups (rank) VALUES (1)",
                "INSERT INTO visits VALUES (1)",
                "SET sql_mode = 'MSSQL'",
                "CREATE PROCEDURE ported () SELECT 1");

        Verdict verdict = assertFails(
                "visits has partitions with ENGINE=myisam",
                "tags has a member of more than 255 characters",
                "plain calls DECODE()",
                "sorted is not valid in the downstream's MySQL",
                "cached is not valid",
                "(warning) the event %s.nightly calls ENCRYPT()".formatted(database),
                "(warning) the trigger %s.hashed is not valid".formatted(database),
                "bin_to_uuid has a name that is",
                "ported loses the sql_mode MSSQL");
        assertThat(verdict.message()).doesNotContain(".groups", ".fine", ".harmless", ".ranked", ".secrets");

        write("DROP TABLE tags", "DROP VIEW plain", "DROP PROCEDURE sorted", "DROP PROCEDURE cached");
        byHand("CREATE TABLE visits (day INT PRIMARY KEY) ENGINE=InnoDB PARTITION BY HASH (day)");
        assertVerdict(WiredNode.check(drainer), DEFINITIONS, WARN, "nightly", "hashed");
        WiredNode.catchUp(drainer);
        assertThat(column("SELECT `rank` FROM %1$s.fine UNION ALL SELECT day FROM %1$s.visits"))
                .containsExactly("1", "1");
    }

    @Test
    void fromMariaDbWithMoreTablesThanAMessageUsuallyLists() {
        between(SharedServers.upstream(ServerKind.MARIADB), SharedServers.downstream());
        IntStream.range(0, 12).forEach(n -> write("CREATE TABLE u%d (id%<d UUID PRIMARY KEY)".formatted(n)));
        write(
                "CREATE TABLE orders (id INT PRIMARY KEY, doc JSON, note TEXT COMPRESSED DEFAULT '', CHECK (id > 0))",
                "CREATE TABLE items (id INT PRIMARY KEY, doc JSON, CHECK (id > 0), FOREIGN KEY (id) REFERENCES orders (id))",
                "CREATE TABLE log (id INT PRIMARY KEY) ENGINE=Aria",
                "CREATE TABLE urls (id INT PRIMARY KEY, url TEXT, UNIQUE u (url))",
                "CREATE TABLE flags (id INT PRIMARY KEY, CHECK (id % 2))",
                "CREATE PROCEDURE sweep () BEGIN DELETE FROM items; DELETE FROM orders RETURNING id; END",
                "INSERT INTO orders VALUES (1, '{}', 'n')",
                "INSERT INTO log VALUES (1)",
                "INSERT INTO u0 VALUES ('123e4567-e89b-12d3-a456-426614174000')");

        Verdict verdict = assertFails(
                "u11 has the UUID column id11",
                "log has ENGINE=Aria",
                "urls has the index u as a long unique key",
                "flags is refused by",
                "sweep is not valid",
                "orders loses COMPRESSED of the column note");
        assertThat(verdict.message().lines().filter(line -> line.contains("UUID")))
                .hasSize(12);
        assertThat(verdict.message()).doesNotContain(".items");

        write(
                "ALTER TABLE u0 MODIFY id0 CHAR(36)",
                "ALTER TABLE urls DROP INDEX u, ADD UNIQUE u (url(200))",
                "DROP PROCEDURE sweep");
        byHand("CREATE TABLE log (id INT PRIMARY KEY) ENGINE=InnoDB", "CREATE TABLE flags (id INT PRIMARY KEY)");
        drainer.append("[[syncer.ignore-table]]\ndb-name = \"%s\"\ntbl-name = \"~^u[1-9]\"".formatted(database));
        WiredNode.catchUp(drainer);
        assertThat(column("SELECT id0 FROM %1$s.u0 UNION ALL SELECT id FROM %1$s.log"))
                .containsExactly("123e4567-e89b-12d3-a456-426614174000", "1");
    }

    @Test
    @Tag("long")
    void fromMySql8ToMariaDbAndThenInTheStream() {
        between(SharedServers.upstream(), SharedServers.downstream(ServerKind.MARIADB));
        write(
                "CREATE TABLE users (id INT PRIMARY KEY, mail VARCHAR(80), offset INT CHECK (offset >= 0))",
                "CREATE TABLE sums (n INT, k INT AS (n * 2) STORED PRIMARY KEY)",
                "CREATE TABLE vault (id INT PRIMARY KEY, u BINARY(16) DEFAULT (UUID_TO_BIN(UUID())))",
                "CREATE VIEW docs AS SELECT CAST(mail AS JSON) AS doc FROM users",
                "INSERT INTO sums (n) VALUES (1)");
        assertFails(
                "sums has the generated column k in its primary key",
                "vault calls UUID_TO_BIN()",
                "docs is not valid in the downstream's MariaDB");

        write("DROP VIEW docs");
        byHand("CREATE TABLE sums (n INT, k INT PRIMARY KEY)", "CREATE TABLE vault (id INT PRIMARY KEY, u BINARY(16))");
        WiredNode.catchUp(drainer);
        write("ALTER TABLE users ADD age INT, ADD INDEX by_mail ((LOWER(mail)))");
        String alter = upstream.gtidExecuted().replaceFirst(":.*-", ":");
        write(
                "INSERT INTO users VALUES (1, 'A', 0, 30)",
                "INSERT INTO sums (n) VALUES (2)",
                "UPDATE users SET age = 31");

        assertThat(WiredNode.run(drainer))
                .isInstanceOf(Outcome.Stopped.class)
                .asString()
                .contains("has the index by_mail on an expression", "without that index", "drainer skip");
        byHand("ALTER TABLE users ADD age INT");
        drainer.run("skip", alter).expectExit(0);
        WiredNode.catchUp(drainer);
        assertThat(column("SELECT age FROM %1$s.users UNION ALL SELECT SUM(k) FROM %1$s.sums"))
                .containsExactly("31", "6");

        write(
                "CREATE TABLE prices (id INT PRIMARY KEY, amount VARCHAR(9))",
                "INSERT INTO prices VALUES (1, '1.5')",
                "SET sql_mode = ''",
                "ALTER TABLE prices MODIFY amount INT");
        WiredNode.catchUp(drainer);
        assertThat(column("SELECT amount FROM %s.prices")).containsExactly("2");
    }

    @Test
    @Tag("long")
    void fromMySql80To84() {
        try (MySqlServer old = MySqlServer.upstreamBuilder().version("8.0.33").start()) {
            between(old, SharedServers.downstream());
            write(
                    "CREATE TABLE manual (parallel INT PRIMARY KEY)",
                    "CREATE TABLE counters (id DOUBLE AUTO_INCREMENT PRIMARY KEY)",
                    "CREATE TABLE spread (s VARCHAR(20), n INT, PRIMARY KEY (s(5), n)) PARTITION BY KEY ()",
                    "CREATE PROCEDURE fine () SELECT parallel FROM manual",
                    "CREATE PROCEDURE status () SHOW SLAVE STATUS");
            Verdict verdict = assertFails(
                    "counters has AUTO_INCREMENT on the DOUBLE column id",
                    "spread has a column",
                    "status is not valid");
            assertThat(verdict.message()).doesNotContain(".manual", ".fine");

            write("ALTER TABLE counters MODIFY id BIGINT AUTO_INCREMENT", "DROP PROCEDURE status");
            byHand("CREATE TABLE spread (s VARCHAR(20), n INT, PRIMARY KEY (s(5), n)) PARTITION BY KEY (n)");
            WiredNode.catchUp(drainer);
            write("ALTER TABLE manual ADD qualify INT", "INSERT INTO manual VALUES (1, 2)");
            WiredNode.catchUp(drainer);
            assertThat(column("SELECT `qualify` FROM %s.manual")).containsExactly("2");
        }
    }

    private Verdict assertFails(String... words) {
        CheckReport report = WiredNode.check(drainer);
        assertOnlyFailures(report, DEFINITIONS);
        assertThat(downstream.column("SHOW DATABASES")).doesNotContain(database);

        return assertVerdict(report, DEFINITIONS, FAIL, words);
    }

    private void write(String... statements) {
        upstream.execute(Lists.asList("USE " + database, statements).toArray(String[]::new));
    }

    private void byHand(String... statements) {
        String create = "CREATE DATABASE IF NOT EXISTS " + database + " COLLATE utf8mb4_general_ci";
        downstream.execute(Lists.asList(create, "USE " + database, statements).toArray(String[]::new));
    }

    private List<String> column(String query) {
        return downstream.column(query.formatted(database));
    }
}
