package io.drainer.it.exact;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.it.fixture.ServerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The hardest values of each type, in each form of statement, between servers of unlike kinds. */
final class RowsOnPairsIT {
    /** A type, and then values that differ in a key. Those with a star get a table whose key has that type. */
    private static final List<List<String>> TYPES =
            """
            TINYINT UNSIGNED | 0 | 127 | 128 | 255
            SMALLINT UNSIGNED | 0 | 32767 | 32768 | 65535
            MEDIUMINT UNSIGNED | 0 | 8388607 | 8388608 | 16777215
            MEDIUMINT | -8388608 | -1 | 0 | 8388607
            *INT UNSIGNED | 1 | 2147483647 | 2147483648 | 4294967295
            *BIGINT UNSIGNED | 1 | 9223372036854775807 | 9223372036854775808 | 18446744073709551615
            BIGINT | -9223372036854775808 | -1 | 2147483648 | 9223372036854775807
            *DECIMAL(65, 30) | 0 | 1e-30 | -1.5 | 99999999999999999999999999999999999.999999999999999999999999999999
            *FLOAT | 0.1 | 1e-45 | -3.402823466e38 | 16777217
            DOUBLE | 0.1e0 + 0.2e0 | 5e-324 | -1.7976931348623157e308 | 1e23
            FLOAT(10, 2) | 0 | 1.005 | -7.77 | 12345.67
            *BIT(64) | 0 | 48 | 9223372036854775808 | 18446744073709551615
            *YEAR | 0 | 1901 | 2000 | 2155
            *DATE | '0000-00-00' | '2023-02-31' | '0001-01-00' | '9999-12-31'
            *TIME(6) | '-838:59:59' | '-00:00:00.000001' | '00:00:00' | '100:02:03.5'
            DATETIME(6) | '0000-00-00' | '2023-02-31 01:02:03' | '1000-01-01' | '9999-12-31 23:59:59.999999'
            *TIMESTAMP(3) | '0000-00-00' | '1970-01-02' | '2024-10-27 01:30:00.5' | '2038-01-18'
            *VARCHAR(9) COLLATE utf8mb4_general_ci | '' | 'é😀' | '''\\\\' | 'a '
            *CHAR(9) COLLATE latin1_swedish_ci | '' | 'é€' | _latin1 x'C3A9' | '\\0'
            *VARCHAR(9) COLLATE utf16_bin | 'a' | '😀' | '''\\\\' | '表'
            VARCHAR(9) COLLATE utf8_unicode_ci | 'ß' | '表' | '' | ' a'
            TEXT COLLATE gbk_chinese_ci | _gbk x'815C' | '表' | '' | REPEAT('''', 3000)
            *BINARY(4) | '' | x'61' | x'FF5C27' | x'FFFEFDFC'
            MEDIUMBLOB | '' | x'00' | x'E25C27' | REPEAT(x'80', 70000)
            *ENUM('2', '1', '', 'é') COLLATE utf8mb4_general_ci | 1 | 2 | 3 | 4
            SET('2', '1', 'x') COLLATE latin1_bin | 0 | 1 | 2 | 7
            JSON | 'null' | '"é\\\\u0000"' | '[1.5, {}]' | '{"a": 18446744073709551615}'
            GEOMETRY | POINT(0, 0) | POINT(0.1e0 + 0.2e0, -1e300) | ST_GeomFromText('LINESTRING(0 0, 1 1)', 3857) | POINT(1, 2)
            """.lines().map(Splitter.on(" | ")::splitToList).toList();

    private static final int VALUES = 4;

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({"MYSQL, MARIADB", "MYSQL, MYSQL_5_7", "MARIADB, MYSQL", "MYSQL_5_7, MYSQL"})
    void everyValueArrivesAndFindsItsRow(ServerKind from, ServerKind to) {
        try (PairRun run = new PairRun(from, to)) {
            List<String> keyed = new ArrayList<>();
            for (int type = 0; type < TYPES.size(); type++) {
                if (TYPES.get(type).get(0).startsWith("*")) {
                    keyed.add("by" + type);
                    String column = "c" + type;
                    run.write(
                            "CREATE TABLE by%d (%s %s DEFAULT %s PRIMARY KEY, n INT)"
                                    .formatted(type, column, declaration(type), firstLiteral(type)),
                            "INSERT INTO by%d (%s) VALUES %s"
                                    .formatted(
                                            type,
                                            column,
                                            TYPES.get(type).stream().skip(1).collect(joining("),(", "(", ")"))));
                }
            }
            String columns = each(type -> "c" + type + " " + declaration(type) + " NULL");
            run.write("CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")", "CREATE TABLE keyless LIKE t");
            run.write("ALTER TABLE keyless DROP PRIMARY KEY");
            run.write(IntStream.rangeClosed(0, VALUES)
                    .mapToObj(id -> "INSERT INTO t VALUES (" + id + ", " + each(type -> value(type, id)) + ")")
                    .toArray(String[]::new));
            run.write("INSERT INTO keyless SELECT * FROM t");
            run.assertEndsEqual();

            run.write(keyed.stream().map("UPDATE %s SET n = 1"::formatted).toArray(String[]::new));
            run.write(moveValues("t"));
            assertThat(run.growthOf("Com_update_multi")).isGreaterThanOrEqualTo(keyed.size());

            run.write(moveValues("keyless"));
            run.write(keyed.stream().map("DELETE FROM %s LIMIT 1"::formatted).toArray(String[]::new));
            run.assertEndsEqual();
            run.write(keyed.stream().map("DELETE FROM %s"::formatted).toArray(String[]::new));
            run.write("DELETE FROM keyless");
            run.assertEndsEqual();
        }
    }

    @ParameterizedTest(name = "into {0}")
    @CsvSource({"MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void statementsOnManyRowsReadNoOthers(ServerKind to) {
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            run.write(
                    "SET cte_max_recursion_depth = 20000",
                    "CREATE TABLE t (id INT PRIMARY KEY, k INT)",
                    "CREATE TABLE u (a VARCHAR(9) COLLATE utf8mb4_general_ci, id INT, k INT, PRIMARY KEY (a, id))",
                    "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) SELECT i, 0 FROM n",
                    "INSERT INTO u SELECT id % 7, id, 0 FROM t");
            run.catchUp();
            for (String change : List.of(
                    "UPDATE t SET k = id WHERE id % 12 = 0",
                    "UPDATE u SET k = id WHERE id % 12 = 0",
                    "DELETE FROM t WHERE id % 12 = 1",
                    "DELETE FROM u WHERE id % 12 = 1")) {
                run.write(change);
                assertThat(run.growthOf(to == ServerKind.MARIADB ? "Rows_read" : "Innodb_rows_read"))
                        .as(change)
                        .isBetween(1000L, 2500L);
            }
            run.write(
                    "INSERT INTO t SELECT id + 20000, 0 FROM u WHERE id < 1000 AND id % 12 <> 1 UNION SELECT id + 20001, 0 FROM u WHERE id < 1000");
            run.catchUp();
            run.write("UPDATE t SET k = -id WHERE id > 20000");
            assertThat(run.growthOf("Handler_read_key"))
                    .as("look-ups for one range")
                    .isLessThan(200);
            run.write("DELETE FROM t WHERE id > 20000");
            assertThat(run.growthOf("Handler_read_key"))
                    .as("look-ups for one range")
                    .isLessThan(200);
        }
    }

    @ParameterizedTest(name = "into {0}")
    @CsvSource({"MYSQL", "MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void aKeyThatIsLongerThanThePrefixOfItsIndexIsLookedUp(ServerKind to) {
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            run.write(
                    "SET cte_max_recursion_depth = 20000",
                    "CREATE TABLE t (name VARCHAR(99) COLLATE utf8mb4_general_ci, id INT, k INT, PRIMARY KEY (name(10)))",
                    "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT SHA(i), i, 0 FROM n");
            run.catchUp();
            for (String change : List.of(
                    "UPDATE t SET k = 1 WHERE id = 1",
                    "UPDATE t SET name = UPPER(name) WHERE id IN (1, 2)",
                    "DELETE FROM t WHERE id = 1",
                    "DELETE FROM t WHERE id < 9")) {
                run.write(change);
                assertThat(run.growthOf(to == ServerKind.MARIADB ? "Rows_read" : "Innodb_rows_read"))
                        .as(change)
                        .isLessThan(2500);
            }
        }
    }

    /** MariaDB 11.8 logs generated columns only for an insert. */
    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({"MYSQL, MARIADB", "MYSQL, MYSQL_5_7", "MARIADB, MYSQL"})
    @Tag("long")
    void generatedColumnsComeOutAsUpstream(ServerKind from, ServerKind to) {
        try (PairRun run = new PairRun(from, to)) {
            run.write(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT, twice INT AS (n * 2) STORED UNIQUE, half INT AS (n DIV 2))",
                    "CREATE TABLE sums (id INT PRIMARY KEY, n INT, twice INT AS (n * 2) STORED)",
                    "CREATE TABLE keyless LIKE sums",
                    "ALTER TABLE keyless DROP PRIMARY KEY",
                    "CREATE TABLE days (id INT PRIMARY KEY, moment TIMESTAMP NULL, day DATE AS (DATE(moment)) STORED)");
            for (String table : List.of("t", "sums", "keyless")) {
                run.write(
                        "INSERT INTO " + table + " (id, n) VALUES (1, 1), (2, 2), (3, 3), (4, 4)",
                        "UPDATE " + table + " SET n = n + 1 ORDER BY n DESC",
                        "DELETE FROM " + table + " WHERE id = 2");
            }
            run.write(
                    "SET time_zone = '+12:00'",
                    "INSERT INTO days (id, moment) VALUES (1, '2024-03-01 00:30:00')",
                    "UPDATE days SET moment = '2024-04-01 13:00:00'");

            run.assertEndsEqual();
        }
    }

    @ParameterizedTest(name = "into {0}")
    @CsvSource({"MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void aKeyOfAMergeTableIsUniqueOnlyWithinAMember(ServerKind to) {
        try (PairRun run = new PairRun(ServerKind.MYSQL, to)) {
            run.write(
                    "CREATE TABLE a (id INT PRIMARY KEY, n INT) ENGINE = MyISAM",
                    "CREATE TABLE b LIKE a",
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT) ENGINE = MERGE UNION = (a, b)",
                    "INSERT INTO a VALUES (1, 1), (2, 1)",
                    "INSERT INTO b VALUES (1, 2), (2, 2)",
                    "UPDATE t SET n = 3 WHERE n = 2",
                    "DELETE FROM t WHERE n = 3 AND id + 0 = 1");
            run.catchUp();

            run.assertSameAnswer("SELECT 'a', id, n FROM %1$s.a UNION ALL SELECT 'b', id, n FROM %1$s.b");
        }
    }

    private static String[] moveValues(String table) {
        return IntStream.rangeClosed(0, VALUES)
                .mapToObj(id -> "UPDATE %s SET %s WHERE id = %d"
                        .formatted(table, each(type -> "c" + type + " = " + value(type, (id + 1) % (VALUES + 1))), id))
                .toArray(String[]::new);
    }

    private static String each(IntFunction<String> part) {
        return IntStream.range(0, TYPES.size()).mapToObj(part).collect(joining(", "));
    }

    private static String declaration(int type) {
        return TYPES.get(type).get(0).replace("*", "");
    }

    /** MySQL 5.7 would make a TIMESTAMP without a default update itself. */
    private static String firstLiteral(int type) {
        return declaration(type).startsWith("ENUM") ? "'2'" : value(type, 1);
    }

    private static String value(int type, int number) {
        return number == 0 ? "NULL" : TYPES.get(type).get(number);
    }
}
