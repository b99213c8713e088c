package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.error.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that the downstream has to compute, under settings that row events do not carry. */
final class ComputedValuesIT extends LocalNodeTest {
    @Test
    void aStoredColumnThatDependsOnTheZoneGetsTheUpstreamsValue() {
        String columns = "ts TIMESTAMP(3) NULL, day DATE AS (DATE(ts)) STORED, clock TIME AS (TIME(ts)) STORED";
        write(
                "CREATE TABLE keyed (id INT PRIMARY KEY, %s, UNIQUE (day, clock))".formatted(columns),
                "CREATE TABLE keyless (id INT, %s)".formatted(columns));
        for (String table : List.of("keyed", "keyless")) {
            write(
                    "SET sql_mode = '', time_zone = '+00:00'",
                    "INSERT INTO %s (id, ts) VALUES (1, '2024-02-29 23:00:00.5'), (2, 0), (3, NULL)".formatted(table),
                    "SET time_zone = '+08:00'",
                    "INSERT INTO %s (id, ts) VALUES (4, '2024-03-01 07:00:00.5'), (5, '2024-03-01 08:00:00')"
                            .formatted(table),
                    "UPDATE %s SET id = 13 WHERE id = 3".formatted(table));
            assertEndsEqual();
            write(
                    "SET time_zone = '-03:30'",
                    "UPDATE %s SET ts = ts WHERE id = 5".formatted(table),
                    "SET time_zone = '+05:45', binlog_row_image = MINIMAL",
                    "UPDATE %s SET ts = '2030-01-01' WHERE id = 13".formatted(table),
                    "UPDATE %s SET id = 11 WHERE id = 1".formatted(table),
                    "DELETE FROM %s WHERE id = 4".formatted(table));
            assertEndsEqual();
        }
    }

    @Test
    void aStoredTextThatAnImageWithoutBlobsLeavesOutIsKept() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP, n INT, shown TEXT AS (CONCAT(ts)) STORED)",
                "SET time_zone = '+09:00'",
                "INSERT INTO t (id, ts) VALUES (1, '2024-01-01')",
                "SET time_zone = '-03:00'",
                "INSERT INTO t (id, ts) VALUES (2, '2024-01-01')");
        assertEndsEqual();
        write("SET time_zone = '+09:00', binlog_row_image = NOBLOB", "UPDATE t SET n = 1 WHERE id = 1");
        assertEndsEqual();
    }

    @Test
    void aStoredValueThatNoZoneGivesStopsTheNode() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP, clock TIME AS (TIME(ts)) STORED)",
                "SET time_zone = '+00:07'",
                "INSERT INTO t (id, ts) VALUES (1, '2024-01-01')");

        assertStops(ErrorCode.UNSUPPORTED_CHANGE, "(id=1)", "generated column");
        assertThat(downstream.number("SELECT COUNT(*) FROM " + database + ".t")).isZero();
    }

    @ParameterizedTest(name = "safe-mode = {0}")
    @ValueSource(booleans = {false, true})
    void indexesAndPartitionsHoldWhatTheWritersZoneComputed(boolean safeMode) {
        if (safeMode) {
            node.safeMode();
        }
        write(
                "CREATE TABLE keyed (id INT PRIMARY KEY, ts TIMESTAMP NULL, n INT, day DATE AS (DATE(ts)), UNIQUE (day))",
                "CREATE TABLE keyless (id INT, ts TIMESTAMP NULL, n INT, day DATE AS (DATE(ts)), KEY (day))",
                "CREATE TABLE functional (id INT PRIMARY KEY, ts TIMESTAMP NULL, n INT, UNIQUE ((CAST(ts AS DATE))))",
                "CREATE TABLE parts (id INT, ts TIMESTAMP NULL, n INT, hour INT AS (HOUR(ts)))"
                        + " PARTITION BY RANGE (hour) (PARTITION early VALUES LESS THAN (12), PARTITION late VALUES LESS THAN (24))");
        List<String> tables = List.of("keyed", "keyless", "functional", "parts");
        for (String table : tables) {
            write(
                    "SET time_zone = '+09:00'",
                    "INSERT INTO %s (id, ts) VALUES (1, '2020-01-01 23:30'), (2, '2020-01-02 00:30'), (3, '2020-01-05 01:00'), (4, NULL)"
                            .formatted(table));
        }
        assertEndsEqual();
        for (String table : tables) {
            write(
                    "SET time_zone = '+09:00'",
                    "DELETE FROM %s WHERE id = 2".formatted(table),
                    "UPDATE %s SET ts = '2020-01-02 02:00' WHERE id = 3".formatted(table),
                    "UPDATE %s SET n = 1".formatted(table));
        }
        assertEndsEqual();

        for (String table : tables.subList(0, 3)) {
            assertThat(downstream.rows("CHECK TABLE " + database + "." + table))
                    .singleElement()
                    .asString()
                    .contains("OK");
        }
        assertThat(downstream.column("SELECT day FROM " + database + ".keyed FORCE INDEX (day) WHERE day > 0"))
                .containsExactly("2020-01-01", "2020-01-02");
        assertThat(downstream.column("SELECT id FROM " + database + ".parts PARTITION (late)"))
                .containsExactly("1");
    }

    @Test
    void aCheckPassesInTheZoneThatItPassedInUpstream() {
        String columns = "(id INT PRIMARY KEY, ts TIMESTAMP, CHECK (HOUR(ts) = 9))";
        write("CREATE TABLE t " + columns, "CREATE TABLE loose " + columns + " ENGINE = MyISAM");
        for (String table : List.of("t", "loose")) {
            write(
                    "SET time_zone = '+09:00'",
                    "INSERT INTO %s VALUES (1, '2024-01-01 09:00'), (2, '2024-01-02 09:59')".formatted(table),
                    "SET time_zone = '-03:30'",
                    "UPDATE %s SET ts = '2025-01-01 09:15' WHERE id = 1".formatted(table));
        }
        assertEndsEqual();
    }

    @Test
    void storedColumnsFollowTheSettingsOfTheSessionThatWroteThem() {
        String columns = "(id INT PRIMARY KEY, d DATE, ts TIMESTAMP NULL, week INT AS (EXTRACT(WEEK FROM d)) STORED,"
                + " month VARCHAR(20) AS (DATE_FORMAT(d, '%M')) STORED, day DATE AS (DATE(ts)) STORED)";
        write("CREATE TABLE t " + columns, "CREATE TABLE loose " + columns + " ENGINE = MyISAM");
        int id = 0;
        for (String setting : List.of("default_week_format = 3", "lc_time_names = 'de_DE'", "time_zone = '+09:00'")) {
            String row = " (id, d, ts) VALUES (" + id++ + ", '2021-01-01', '2021-01-01 01:00')";
            write("SET time_zone = '+00:00'", "SET " + setting, "INSERT INTO t" + row, "INSERT INTO loose" + row);
        }
        assertEndsEqual();
    }

    @Test
    void storedColumnsFollowTheUpstreamsGlobals() {
        upstream.execute("SET GLOBAL div_precision_increment = 8, GLOBAL lc_time_names = 'de_DE'");
        try {
            String third = "third VARCHAR(20) AS (CONCAT(n / 3)) STORED";
            write(
                    "CREATE TABLE keyed (n INT PRIMARY KEY, " + third + ")",
                    "CREATE TABLE keyless (n INT, " + third + ")",
                    "CREATE TABLE named (d DATE, month VARCHAR(20) AS (MONTHNAME(d)) STORED)",
                    "INSERT INTO keyed (n) VALUES (1), (2)",
                    "INSERT INTO keyless (n) VALUES (1), (1)",
                    "INSERT INTO named (d) VALUES ('2021-01-01')");
            assertEndsEqual();
        } finally {
            upstream.execute("SET GLOBAL div_precision_increment = DEFAULT, GLOBAL lc_time_names = 'en_US'");
        }
    }

    @Test
    void aStoredColumnWithAnotherExpressionDownstreamStopsTheNode() {
        write("CREATE TABLE t (id INT PRIMARY KEY, twice INT AS (id * 2) STORED)");
        node.catchUp();
        tamper("ALTER TABLE t MODIFY twice INT AS (id * id) STORED");

        write("INSERT INTO t (id) VALUES (0), (2)", "INSERT INTO t (id) VALUES (3)");

        assertStops(ErrorCode.UNSUPPORTED_CHANGE, "(id=3)");
        assertThat(downstream.column("SELECT id FROM " + database + ".t")).containsExactly("0", "2");
    }

    @Test
    void aColumnThatRefusesNullTakesWhatIgnoreMadeOfOne() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, next INT AS (n + 1) STORED NOT NULL)",
                "INSERT IGNORE INTO t (id, n) VALUES (1, NULL), (2, 2)",
                "UPDATE IGNORE t SET n = NULL");
        assertEndsEqual();
    }

    @Test
    void keylessRowsAreToldApartByTheTypesInsideTheirDocuments() {
        write(
                "CREATE TABLE stamp (ts TIMESTAMP)",
                "INSERT INTO stamp VALUES ('2020-01-01')",
                "CREATE TABLE t (j JSON, n INT)",
                "INSERT INTO t (j) VALUES (JSON_ARRAY(JSON_ARRAY(1.5))), (JSON_ARRAY(JSON_ARRAY(1.5e0))), (CAST(2.5 AS JSON)), ('2.5')",
                "INSERT INTO t (j) SELECT JSON_OBJECT('at', CAST(ts AS DATETIME)) FROM stamp",
                "INSERT INTO t (j) SELECT JSON_OBJECT('at', ts) FROM stamp",
                "UPDATE t SET n = 1 WHERE JSON_TYPE(j->'$[0][0]') = 'DOUBLE'",
                "DELETE FROM t WHERE JSON_TYPE(j->'$.at') = 'TIMESTAMP'");
        assertEndsEqual();
    }

    @Test
    void whatOnlyALenientModeStoresArrives() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, needed INT NOT NULL, s VARCHAR(9), cut CHAR(2) AS (s) STORED, f FLOAT(10,2))",
                "SET sql_mode = '', binlog_row_image = MINIMAL",
                "INSERT INTO t (id) VALUES (1)",
                "INSERT INTO t (id, needed, s, f) VALUES (2, 2, 'too long', 0), (3, 3, '', 1e20), (4, 4, 'ok', 1)",
                "UPDATE t SET s = 'longer' WHERE id = 4",
                "CREATE TABLE keyless SELECT f FROM t",
                "DELETE FROM keyless WHERE f > 1");
        assertEndsEqual();
    }

    @Test
    void aLenientModeNeverHidesALoss() {
        write("CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a'), s VARCHAR(9))");
        node.catchUp();
        downstream.execute("ALTER TABLE " + database + ".t MODIFY s VARCHAR(9) CHARSET latin1");

        write("INSERT INTO t VALUES (1, 'a', 'é')", "INSERT IGNORE INTO t VALUES (2, 'no member', '😀')");

        assertStops(ErrorCode.UNSUPPORTED_CHANGE, "(id=2)");
        assertThat(downstream.column("SELECT s FROM " + database + ".t")).containsExactly("é");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    DOUBLE                  | DOUBLE(10,2)              | 1.25  | 1.256
                    FLOAT                   | FLOAT(10,2)               | -0.1  | -0.104
                    FLOAT(7,3)              | FLOAT(7,1)                | 20.5  | 20.501
                    VARCHAR(9)              | VARCHAR(3) CHARSET latin1 | 'é  ' | 'é    '
                    TINYTEXT CHARSET latin1 | TINYTEXT                  | 'é  ' | RPAD(REPEAT('é', 127), 130, ' ')
                    INT                     | INT AUTO_INCREMENT UNIQUE | 0     | NULL
                    """)
    void whatStrictModeWouldAdjustInSilenceStopsTheNode(String wide, String narrow, String fitting, String adjusted) {
        write("CREATE TABLE t (id INT PRIMARY KEY, v %s)".formatted(wide));
        node.catchUp();
        tamper("ALTER TABLE t MODIFY v " + narrow);

        write("INSERT INTO t VALUES (1, %s)".formatted(fitting), "INSERT INTO t VALUES (2, %s)".formatted(adjusted));

        assertStops(ErrorCode.UNSUPPORTED_CHANGE, "(id=2)", "with other values");
        assertThat(downstream.column("SELECT id FROM " + database + ".t")).containsExactly("1");

        tamper("ALTER TABLE t MODIFY v " + wide);
        node.catchUp();
        String values = "SELECT CONCAT_WS('|', id, v) FROM " + database + ".t ORDER BY id DESC LIMIT 1";
        assertThat(downstream.column(values)).isEqualTo(upstream.column(values));
    }

    @Test
    void aNullInAColumnThatNumbersItsRowsStaysNull() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT AUTO_INCREMENT NULL, KEY (n))",
                "BEGIN",
                "INSERT INTO t VALUES (1, 1), (2, 2), (3, NULL), (4, DEFAULT)",
                "INSERT INTO t (id) VALUES (5)",
                "UPDATE t SET n = NULL WHERE id = 1",
                "COMMIT");
        assertEndsEqual();
    }

    @Test
    void keylessRowsAreStoredInTheirOrder() {
        write(
                "CREATE TABLE t (n INT, e ENUM('a'))",
                "SET binlog_row_image = MINIMAL",
                "BEGIN",
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT INTO t (n) VALUES (2)",
                "INSERT IGNORE INTO t VALUES (3, 0)",
                "INSERT INTO t VALUES (4, 'a')",
                "COMMIT");
        assertEndsEqual();
        assertThat(downstream.column("SELECT n FROM " + database + ".t")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void rowsAreDeletedByTheIndexOfAnEnumAndNotByItsText() {
        write(
                "CREATE TABLE t (e ENUM('4', '3', '2', '1'), s SET('2', '1'), PRIMARY KEY (e, s))",
                "INSERT INTO t VALUES (1, 1), (2, 1), (3, 2), (4, 2)");
        node.catchUp();
        write("DELETE FROM t WHERE s + 0 = 1");
        assertThat(node.catchUpOrCrash(Crashes.atSecond("before Write.run")))
                .as("a second attempt, row by row")
                .isEmpty();
        assertEndsEqual();
    }

    @Test
    void theHiddenColumnsOfFunctionalIndexesShiftNoOther() {
        write(
                "CREATE TABLE t (id INT PRIMARY KEY, j JSON, s VARCHAR(9), UNIQUE ((LOWER(s))), KEY ((CAST(j->'$.tags' AS CHAR(9) ARRAY))))",
                "ALTER TABLE t ADD later INT UNSIGNED, ADD k JSON, ADD KEY ((later DIV 2)), ADD KEY ((CAST(j->'$.n' AS UNSIGNED ARRAY)))",
                "ALTER TABLE t ADD latest VARCHAR(9) CHARSET latin1, ALGORITHM = COPY",
                "SET @doc = JSON_OBJECT('tags', JSON_ARRAY('x', 'y'), 'n', JSON_ARRAY(1), 'pad', REPEAT('p', 200))",
                "INSERT INTO t VALUES (1, @doc, 'A', 4294967295, @doc, 'é'), (2, @doc, 'B', 1, @doc, 'ü')",
                "SET binlog_row_value_options = PARTIAL_JSON",
                "UPDATE t SET j = JSON_SET(j, '$.n[0]', 2), k = JSON_REMOVE(k, '$.n'), s = CONCAT(s, 'x')",
                "SET binlog_row_image = MINIMAL",
                "UPDATE t SET k = JSON_SET(k, '$.tags[0]', 'z'), later = 7 WHERE id = 2");
        assertEndsEqual();
    }
}
