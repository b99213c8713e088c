package io.drainer.it.verify;

import static io.drainer.it.verify.InProcess.assertAllEqual;
import static io.drainer.it.verify.InProcess.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.drainer.app.WiredNode;
import io.drainer.checkpoint.NodeState;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.TableReport.Result;
import io.drainer.it.fixture.ReplicationTest;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Objects that are equal in spite of their looks, and others that are not. */
class VerdictsIT extends ReplicationTest {
    private void both(String... statements) {
        write(statements);
        downstream.execute("CREATE DATABASE IF NOT EXISTS " + database + " CHARACTER SET utf8mb4");
        tamper(statements);
    }

    private Map<String, TableReport> verify() {
        return InProcess.verify(drainer, 100);
    }

    @Test
    void copiedViewsOfEveryFormAreEqualUntilTheSmallestChange() {
        write(
                "CREATE TABLE boat (id INT PRIMARY KEY, name VARCHAR(9), crew JSON)",
                "CREATE TABLE trip (id INT PRIMARY KEY, boat INT)",
                "CREATE VIEW commas AS SELECT b.id FROM boat b LEFT JOIN (trip, trip t2, boat b2) ON trip.boat = b.id, trip t3",
                "CREATE VIEW sailors AS SELECT j.who FROM boat, JSON_TABLE(crew, '$[*]' COLUMNS (who TEXT PATH '$')) j",
                "CREATE VIEW ranked AS WITH w AS (SELECT boat.id FROM boat, trip) SELECT RANK() OVER (ORDER BY id) r FROM w UNION SELECT 0",
                "CREATE VIEW pairs AS SELECT id FROM trip WHERE (id, boat) IN ((1, 2))",
                "CREATE VIEW flag AS SELECT '🏴' AS f",
                "CREATE VIEW listed (a, b) AS SELECT id, boat FROM trip",
                "CREATE VIEW guarded AS SELECT id FROM trip WHERE id > 0 WITH CHECK OPTION",
                "SET sql_quote_show_create = OFF, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'",
                "CREATE VIEW totals AS SELECT \"name\" || '\\' AS n, COUNT(*) FROM boat GROUP BY n WITH ROLLUP");
        drainer.startAt("snapshot");
        WiredNode.catchUp(drainer);
        assertAllEqual(verify().values());

        tamper(
                "ALTER VIEW commas AS SELECT b.id FROM boat b LEFT JOIN (trip, trip t2) ON trip.boat = b.id, boat b2, trip t3",
                "ALTER VIEW flag AS SELECT '🏳' AS f",
                "ALTER VIEW listed (b, a) AS SELECT id, boat FROM trip",
                "ALTER VIEW guarded AS SELECT id FROM trip WHERE id > 0");
        assertThat(Maps.filterValues(verify(), report -> report.result() != Result.EQUAL))
                .containsOnlyKeys("commas", "flag", "listed", "guarded");
    }

    @Test
    void tablesWithoutStoredValuesOrRowsOfTheirOwnReachAVerdict() {
        both(
                "CREATE TABLE ticks (one INT AS (1))",
                "INSERT INTO ticks VALUES (), (), ()",
                "CREATE TABLE sink (id INT PRIMARY KEY) ENGINE = BLACKHOLE",
                "CREATE TABLE attic (id INT AUTO_INCREMENT PRIMARY KEY) ENGINE = ARCHIVE",
                "INSERT INTO attic VALUES (1), (2)",
                "CREATE TABLE week (id INT) ENGINE = MyISAM",
                "CREATE TABLE weeks (id INT) ENGINE = MERGE UNION = (week) INSERT_METHOD = LAST",
                "CREATE TABLE orphan (id INT) ENGINE = MERGE UNION = (absent)");
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);
        write(
                "DELETE FROM ticks LIMIT 1",
                "INSERT INTO sink VALUES (1)",
                "INSERT INTO attic VALUES (3)",
                "INSERT INTO week VALUES (1)");
        assertAllEqual(verify().values());

        tamper("INSERT INTO ticks VALUES (), ()");
        write("INSERT INTO weeks VALUES (2)");
        Map<String, TableReport> reports = verify();
        assertThat(rows(reports.get("ticks"))).containsExactly("EXTRA [one=1] x2");
        assertThat(reports.get("week").result().isDifference()).isFalse();
    }

    @Test
    void withSyncMode2MembersCountByNameAndShardsMayOrderTheirColumns() {
        drainer.set("syncer.to.sync-mode", 2).append(route("part_*", "whole"));
        both("DO 0");
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('in', 'out'), s SET('a', 'b''s'))",
                "INSERT INTO t VALUES (1, 'in', 'a,b''s'), (2, 'in', 'a'), (3, 'out', 'a'), (4, NULL, NULL), (5, 'in', '')",
                "CREATE TABLE part_1 (id INT PRIMARY KEY, a INT, b INT)",
                "CREATE TABLE part_2 (b INT, a INT, id INT PRIMARY KEY)",
                "INSERT INTO part_1 VALUES (1, 2, 3)",
                "INSERT INTO part_2 VALUES (6, 5, 4)");
        tamper(
                "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('out', 'in'), s SET('b''s', 'c', 'a'))",
                "INSERT INTO t VALUES (1, 'in', 'a,b''s'), (2, 1, 1), (3, 'out', 'a,c'), (4, NULL, NULL), (5, 'in', '')",
                "CREATE TABLE whole (id INT PRIMARY KEY, a INT, b INT)",
                "INSERT INTO whole VALUES (1, 2, 3), (4, 5, 6)");
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);

        Map<String, TableReport> reports = verify();

        assertThat(rows(reports.get("t"))).containsExactly("CHANGED [id=2] [e, s]", "CHANGED [id=3] [s]");
        assertThat(reports.get("t").remedy()).contains("members").doesNotContain("recopy");
        assertThat(reports.get("whole").result()).isEqualTo(Result.EQUAL);
    }

    @Test
    void membersAndDefaultsThatTheServerPrintsAlikeAreToldApart() {
        String table = "CREATE TABLE %s (`e?` ENUM('%s', 'why?'), s SET('😀', '😢'))";
        String defaults =
                "CREATE TABLE %s (f FLOAT NOT NULL DEFAULT %s, v VARCHAR(9) DEFAULT 'it''s %s' COMMENT 'why?') CHARSET utf8mb4";
        both(defaults.formatted("exact", "1.234567", "😀"));
        write(defaults.formatted("rounded", "1.234567", "😀"));
        tamper(defaults.formatted("rounded", "1.23457", "?"));
        both(table.formatted("kept", "😀"), "INSERT INTO kept VALUES (1, 2)");
        write(table.formatted("lost", "😀"), "INSERT INTO lost VALUES (1, 2)");
        tamper(table.formatted("lost", "?"), "INSERT INTO lost VALUES (1, 2)");
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);

        Map<String, TableReport> reports = verify();

        assertThat(reports.get("exact").result()).isEqualTo(Result.EQUAL);
        assertThat(reports.get("rounded").definition()).hasSize(4);
        assertThat(reports.get("kept").result()).isEqualTo(Result.EQUAL);
        assertThat(reports.get("lost").definition())
                .hasSize(2)
                .first()
                .asString()
                .contains("😀");
        assertThat(reports.get("lost").remedy()).contains("recopy");
    }

    @Test
    void literalsThatAreNotUtf8AreToldApart() {
        String table =
                "SET @sql = CONCAT('CREATE TABLE t (c CHAR(1) CHARSET latin1, CHECK (c <> ''', _latin1 x'%s', '''))')";
        write("SET NAMES latin1", table.formatted("E9"), "PREPARE ddl FROM @sql", "EXECUTE ddl");
        drainer.startAt("snapshot");
        WiredNode.catchUp(drainer);
        assertAllEqual(verify().values());

        tamper("DROP TABLE t", "SET NAMES latin1", table.formatted("E8"), "PREPARE ddl FROM @sql", "EXECUTE ddl");

        assertThat(verify().get("t").definition())
                .containsExactly(
                        "only upstream: CONSTRAINT `_chk_1` CHECK ((`c` <> _latin1'\\xE9'))",
                        "only downstream: CONSTRAINT `_chk_1` CHECK ((`c` <> _latin1'\\xE8'))");
    }

    @Test
    void aTableThatTheUpstreamHidesIsNotCalledExtra() {
        both("CREATE TABLE seen (id INT)", "CREATE TABLE hidden (id INT)");
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);
        upstream.execute(
                "CREATE USER " + nodeId,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + nodeId,
                "GRANT SELECT ON %s.seen TO %s".formatted(database, nodeId));
        drainer.set("source.user", nodeId);

        TableReport hidden = verify().get("hidden");

        assertThat(hidden.result()).isEqualTo(Result.UNSETTLED);
        assertThat(hidden.doubts()).singleElement().asString().contains("denied");
    }

    @Test
    void aTableWithAColumnThatTheUpstreamHidesIsNotCalledEqual() {
        both("CREATE TABLE t (id INT PRIMARY KEY, `pïn` INT)", "INSERT INTO t VALUES (1, 1234)");
        tamper("UPDATE t SET `pïn` = 0");
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);
        upstream.execute(
                "CREATE USER " + nodeId,
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + nodeId,
                "GRANT SHOW VIEW ON %s.* TO %s".formatted(database, nodeId),
                "GRANT SELECT (id) ON %s.t TO %s".formatted(database, nodeId));
        drainer.set("source.user", nodeId);

        TableReport report = verify().get("t");

        assertThat(report.result()).isEqualTo(Result.UNSETTLED);
        assertThat(report.doubts()).singleElement().asString().contains("denied", "for column");
    }

    private String route(String source, String target) {
        return """
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "%s" }
                target = { table = "%s" }
                """.formatted(database, source, target);
    }
}
