package io.drainer.it.verify;

import static io.drainer.it.fixture.ServerKind.MARIADB;
import static io.drainer.it.fixture.ServerKind.MYSQL;
import static io.drainer.it.verify.InProcess.assertAllEqual;
import static io.drainer.it.verify.InProcess.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.Transfers;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies what a real node has made of MySQL 5.7 and MariaDB, which log their stock metadata. Its routes rename the database. */
class UnlikeNodeIT {
    private static final List<String> OF_ALL = List.of(
            """
            CREATE TABLE people (id INT PRIMARY KEY, `rank` TINYINT(2), name VARCHAR(9), old CHAR(3) CHARSET utf8, bare TEXT CHARSET utf8mb4,
              seen TIMESTAMP, j JSON, n INT AS (JSON_LENGTH(j)) VIRTUAL, e ENUM('a', 'b') DEFAULT 'b', KEY (name DESC), CHECK (id > 0))""",
            "CREATE TABLE pets (id INT PRIMARY KEY, owner INT, FOREIGN KEY by_owner (owner) REFERENCES people (id), keeper INT REFERENCES people (id))",
            "INSERT INTO people (id, name, j) VALUES (1, 'é', '{\"a\": [1.0, 1e20]}')",
            "ALTER TABLE people ADD k JSON NOT NULL",
            "CREATE TABLE twin LIKE people",
            "CREATE VIEW owners AS SELECT name, COUNT(*) pets FROM people JOIN pets ON owner = people.id WHERE `rank` GROUP BY name");

    private static final Map<ServerKind, List<String>> OWN = Map.of(
            ServerKind.MYSQL_5_7,
            List.of(
                    "CREATE TABLE own (groups INT, a TIMESTAMP, j JSON, v INT AS (j->>'$.a'), KEY (groups) USING HASH) COMPRESSION 'none'"),
            MYSQL,
            List.of("""
                    CREATE TABLE own (a INT INVISIBLE, p POINT NOT NULL SRID 0, c GEOMCOLLECTION, j JSON, g INT AS (j->>'$.a') NOT NULL,
                      s CHAR(3) DEFAULT ('x'), r BOOL AS (s REGEXP 'a'), KEY (a) INVISIBLE, UNIQUE (g) USING HASH,
                      CONSTRAINT off CHECK (a > 2) NOT ENFORCED) ENCRYPTION 'N'"""),
            MARIADB,
            List.of("""
                    CREATE TABLE own (a INT CHECK (a > 2), t TEXT COMPRESSED DEFAULT 'x', u CHAR(36) DEFAULT UUID(), p INT AS (a + 1) PERSISTENT,
                      d DATETIME(3) DEFAULT NOW() ON UPDATE NOW(), KEY (a) IGNORED, CONSTRAINT c CHECK (u <> '')) PAGE_CHECKSUM = 1"""));

    private final String database = SharedServers.uniqueName("db");
    private final String routed = database + "_copy";

    @TempDir
    Path folder;

    private Drainer node(MySqlServer upstream, MySqlServer downstream) {
        Drainer node = Drainer.of(folder, SharedServers.uniqueName("node"), upstream, downstream)
                .replicate(database)
                .startFromNow()
                .append("""
                        [[syncer.table-migrate-rule]]
                        source = { schema = "%s", table = "*" }
                        target = { schema = "%s" }
                        """.formatted(database, routed));
        upstream.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4");
        return node;
    }

    private void write(MySqlServer server, List<String> statements) {
        server.execute(Lists.asList("USE " + database, statements.toArray(String[]::new))
                .toArray(String[]::new));
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "MYSQL_5_7,MYSQL",
        "MARIADB,MYSQL",
        "MYSQL,MARIADB",
        "MYSQL,MYSQL_5_7",
        "MARIADB,MARIADB",
        "MYSQL_5_7,MYSQL_5_7",
        "MYSQL_5_7,MARIADB"
    })
    void whatTheNodeAdaptsIsNoDifferenceInTheStreamOrInACopy(ServerKind from, ServerKind to) {
        MySqlServer upstream = SharedServers.upstream(from);
        try (Drainer node = node(upstream, SharedServers.downstream(to))) {
            write(upstream, OF_ALL);
            write(upstream, OWN.get(from));
            if (to == MARIADB && from == MARIADB) {
                write(
                        upstream,
                        List.of(
                                "CREATE SEQUENCE s",
                                "CREATE TABLE drawn (id INT DEFAULT NEXTVAL(s))",
                                "INSERT INTO drawn VALUES ()"));
            }
            WiredNode.catchUp(node);
            Collection<TableReport> reports = InProcess.verify(node, 100).values();
            assertThat(reports).hasSizeGreaterThanOrEqualTo(5);
            assertAllEqual(reports);

            write(upstream, List.of("DELETE FROM people"));
            assertAllEqual(InProcess.verify(node, 100).values());
            WiredNode.recopy(node, reports.stream().map(TableReport::table).toArray(TableName[]::new));
            WiredNode.catchUp(node);
            assertAllEqual(InProcess.verify(node, 100).values());
        }
    }

    @Test
    void writesToMariaDbRaiseNoAlarmAndHideNoDamage() {
        writesRaiseNoAlarmAndHideNoDamage(MARIADB, MARIADB);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7,MYSQL", "MARIADB,MYSQL", "MYSQL,MARIADB", "MYSQL,MYSQL_5_7", "MYSQL_5_7,MYSQL_5_7"})
    void writesRaiseNoAlarmAndHideNoDamage(ServerKind from, ServerKind to) {
        MySqlServer upstream = SharedServers.upstream(from);
        MySqlServer downstream = SharedServers.downstream(to);
        boolean hasSequence = from == MARIADB && to == MARIADB;
        try (Drainer node = node(upstream, downstream)) {
            Transfers.createTables(upstream, database, false);
            write(
                    upstream,
                    List.of(
                            "CREATE TABLE hot (id INT UNSIGNED, k CHAR(1) CHARSET latin1, n TINYINT UNSIGNED, j JSON, PRIMARY KEY (id, k))",
                            "INSERT INTO hot VALUES (4000000001, 'é', 200, '[]'), (4000000002, 'é', 200, '[]')",
                            hasSequence ? "CREATE SEQUENCE numbers NOCACHE" : "DO 0"));
            WiredNode.catchUp(node);
            try (WiredNode.Running running = WiredNode.start(node);
                    Transfers transfers = new Transfers(upstream, database, 1);
                    Churn churn = new Churn(
                            upstream,
                            database,
                            round -> List.of(
                                    from == MARIADB ? "SET gtid_domain_id = " + round % 2 : "DO 0",
                                    "UPDATE hot SET n = 200 + %1$s %% 50, j = JSON_ARRAY(%1$s, 1E0) WHERE id = 4000000001"
                                            .formatted(round),
                                    hasSequence ? "DO NEXTVAL(numbers)" : "DO 0"))) {
                running.await("some writes", () -> transfers.committed() > 20 && churn.rounds() > 3);
                assertAllEqual(InProcess.verify(node, 100).values());
                downstream.execute(
                        "UPDATE " + routed + ".hot SET n = 0 WHERE id = 4000000002",
                        "INSERT INTO " + routed + ".journal VALUES (-1, -1, -1)");

                Map<String, TableReport> reports = new HashMap<>(InProcess.verify(node, 100));

                assertThat(rows(reports.remove("hot"))).containsExactly("CHANGED [id=4000000002, k='é'] [n]");
                assertThat(rows(reports.remove("journal"))).containsExactly("EXTRA [payer=-1, payee=-1, amount=-1]");
                assertAllEqual(reports.values());
            }
        }
    }
}
