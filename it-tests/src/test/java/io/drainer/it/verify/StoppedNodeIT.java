package io.drainer.it.verify;

import static io.drainer.it.verify.InProcess.assertAllEqual;
import static io.drainer.it.verify.InProcess.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.NodeState;
import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.ReplicationTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The node stands still, and the upstream has moved on. */
class StoppedNodeIT extends ReplicationTest {
    private static final String COLUMNS = """
            n INT(6) ZEROFILL, big BIGINT UNSIGNED, d DECIMAL(9, 3), f FLOAT, r DOUBLE, bits BIT(64), y YEAR, day DATE, t TIME(2),
            at DATETIME(6), ts TIMESTAMP, c CHAR(5), wide CHAR(5) CHARACTER SET utf16, bin BINARY(4), txt TEXT CHARACTER SET latin1,
            e ENUM('x', 'y'), s SET('x', 'y'), j JSON, g GEOMETRY, twice INT AS (n * 2), kept INT AS (n + 1) STORED""";
    private static final String VALUES = """
            (id, n, big, d, f, r, bits, y, day, t, at, ts, c, wide, bin, txt, e, s, j, g) VALUES
            (1, 7, 18446744073709551615, -0.5, 0.1, -0E0, 18446744073709551615, 0, '0000-00-00', '-838:59:58.99', '2023-02-31 01:02:03.000004',
                FROM_UNIXTIME(1700000000), 'a ', 'é ', x'5c271a', REPEAT('é', 64), 'y', 'x,y', JSON_ARRAY(1.50, DATE'2020-01-01', JSON_OBJECT('a', x'ff')), POINT(1, 2)),
            (2, 0, 0, 0, 0, 0, 0, 2155, '9999-12-31', 0, 0, 0, '', '', '', '', 'x', '', 'null', ST_Buffer(POINT(0, 0), 1)),
            (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""";

    private void stopWith(String... statements) {
        write(statements);
        downstream.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4");
        tamper(statements);
        InProcess.checkpointAtHead(drainer, NodeState.STOPPED);
    }

    @Test
    void theBinlogExplainsValuesOfEveryTypeButNoDamage() {
        stopWith(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "CREATE TABLE keyed (id INT PRIMARY KEY, " + COLUMNS + ")",
                "CREATE TABLE bag (id INT, " + COLUMNS + ")",
                "INSERT INTO keyed " + VALUES,
                "INSERT INTO bag " + VALUES);
        for (String table : List.of("keyed", "bag")) {
            write(
                    "SET sql_mode = 'ALLOW_INVALID_DATES'",
                    "UPDATE " + table + " SET n = 8 WHERE id = 1",
                    "UPDATE " + table + " SET n = 9, j = '[]' WHERE id = 1",
                    "UPDATE " + table + " SET id = 20 WHERE id = 2",
                    "DELETE FROM " + table + " WHERE id = 3",
                    "INSERT INTO " + table + " (id) VALUES (4)");
        }
        assertAllEqual(InProcess.verify(drainer, 2).values());

        // A value that the row did have, but later; and the loss of a row that has since got another key.
        tamper(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "UPDATE keyed SET n = 8 WHERE id = 1",
                "UPDATE keyed SET c = 'x' WHERE id = 3",
                "DELETE FROM bag WHERE id = 2");
        Map<String, TableReport> reports = InProcess.verify(drainer, 2);
        assertThat(rows(reports.get("keyed"))).containsExactly("CHANGED [id=1] [n, kept]", "CHANGED [id=3] [c]");
        assertThat(rows(reports.get("bag"))).singleElement().asString().startsWith("MISSING [id=2, n=0,");
    }

    @Test
    void whatTheBinlogDoesNotShowIsUnsettledAndExitsThree() {
        stopWith(
                "CREATE TABLE parent (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE child (id INT PRIMARY KEY, v INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "CREATE TABLE partial (id INT PRIMARY KEY, hot INT, cold INT)",
                "CREATE TABLE altered (id INT PRIMARY KEY)",
                "INSERT INTO parent VALUES (1, 0), (2, 0)",
                "INSERT INTO child VALUES (1, 0), (2, 0)",
                "INSERT INTO partial VALUES (1, 0, 0)");
        write(
                "DELETE FROM parent WHERE id = 1",
                "ALTER TABLE altered ADD more INT",
                "SET binlog_row_image = MINIMAL",
                "UPDATE partial SET hot = 1");

        // From MySQL 9.6 on, the binlog shows cascades.
        boolean hidesCascades = upstream.rows("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
                .isEmpty();
        assertThat(drainer.run("verify").expectExit(3).stdout())
                .contains(
                        "perhaps changed: id=1 in hot",
                        "partial row images",
                        "has not yet applied the statement",
                        hidesCascades ? "1 equal, 0 different, 3 not settled" : "2 equal, 0 different, 2 not settled");

        tamper("UPDATE child SET v = 1 WHERE id = 2", "UPDATE partial SET cold = 1");
        Map<String, TableReport> reports = InProcess.verify(drainer, 100);
        assertThat(rows(reports.get("child"))).containsExactly("CHANGED [id=2] [v]");
        assertThat(rows(reports.get("partial"))).containsExactly("CHANGED [id=1] [cold]");
    }
}
