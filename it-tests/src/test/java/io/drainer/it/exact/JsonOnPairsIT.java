package io.drainer.it.exact;

import static io.drainer.it.fixture.ServerKind.MARIADB;
import static io.drainer.it.fixture.ServerKind.MYSQL;
import static io.drainer.it.fixture.ServerKind.MYSQL_5_7;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.error.ErrorCode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON between MySQL 8 and the servers that keep it as text, or have fewer functions for it. */
final class JsonOnPairsIT {
    private static final String PARTIAL = "SET binlog_row_value_options = 'PARTIAL_JSON'";

    private static final List<String> SCALARS =
            """
            NULL | TRUE | -9223372036854775808 | 18446744073709551615 | CAST(1 AS UNSIGNED) | 1.50 | -0.5
            12345678901234567890.123456789012345678901 | 5e-324 | 1.7976931348623157e308 | 0.9999999999999999e0
            '' | 'null' | 'é😀\\0\\Z\\n"''\\\\/' | REPEAT('\\0"', 5000) | JSON_OBJECT('', 1, 'q"é', 2, 'Z', 3)
            DATE'0000-00-00' | DATE'2023-02-31' | TIMESTAMP'9999-12-31 23:59:59.999999' | TIME'-100:02:03.5'
            x'' | REPEAT(x'00FF5C27', 57) | ts | bits | body""".lines().flatMap(Splitter.on(" | ")::splitToStream).toList();

    @Test
    void mariaDbGetsTheTextThatMySqlPrints() {
        Random random = new Random(1);
        Stream<Double> doubles = Stream.concat(
                random.longs(500).mapToObj(Double::longBitsToDouble).filter(Double::isFinite),
                Stream.generate(() -> Double.valueOf(
                                (random.nextLong() >> random.nextInt(6, 64)) + "e" + random.nextInt(-36, 20)))
                        .limit(3000));
        try (PairRun run = new PairRun(MYSQL, MARIADB)) {
            writeScalars(run);
            run.write(doubles.map(value -> String.format(Locale.ROOT, "(JSON_ARRAY(%.17e))", new BigDecimal(value)))
                    .collect(joining(
                            ",", "INSERT INTO t (j) VALUES (JSON_ARRAY(-0e0, 1e15, 1e14, 1e-15, 1e-16, 2e23)),", "")));
            run.catchUp();

            run.assertSameAnswer("SELECT id, CAST(j AS CHAR) FROM %s.t");
        }
    }

    @Test
    @Tag("long")
    void mySql57GetsEveryValueAndTheTypesThatItsSqlCanMake() {
        try (PairRun run = new PairRun(MYSQL, MYSQL_5_7)) {
            writeScalars(run);
            run.catchUp();

            // It prints the line breaks of base64 without their escape.
            run.assertSameAnswer("SELECT id, REPLACE(CAST(j AS CHAR), '\\n', '\\\\n') FROM %s.t");
            run.assertSameAnswer("SELECT id, JSON_TYPE(j) FROM %s.t WHERE id <= " + 2 * SCALARS.indexOf("ts"));
        }
    }

    private static void writeScalars(PairRun run) {
        run.write(
                "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, j JSON)",
                "CREATE TEMPORARY TABLE c (ts TIMESTAMP(6), bits BIT(9), body BLOB)",
                "INSERT INTO c VALUES ('2024-01-02 03:04:05.6', 257, REPEAT(x'FF', 100))",
                SCALARS.stream()
                                .map("JSON_ARRAY(%1$s), JSON_OBJECT('v', %1$s)"::formatted)
                                .collect(joining(
                                        ",", "INSERT INTO t (j) SELECT part FROM c, JSON_TABLE(JSON_ARRAY(", ")"))
                        + ", '$[*]' COLUMNS (part JSON PATH '$')) parts",
                "UPDATE t SET j = JSON_EXTRACT(j, '$[0]') WHERE id % 2 = 1");
    }

    @ParameterizedTest(name = "into {0}, from {1} images")
    @CsvSource({"MARIADB, FULL", "MARIADB, MINIMAL", "MYSQL_5_7, MINIMAL"})
    @Tag("long")
    void partialUpdatesAreRepeated(ServerKind to, String image) {
        String manyEdits = IntStream.range(0, 200)
                .mapToObj("'$.n', %1$d, '$.k%1$d', %1$d.5"::formatted)
                .collect(joining(", ", "JSON_SET(j, ", ")"));
        try (PairRun run = new PairRun(MYSQL, to)) {
            run.write(
                    "CREATE TABLE t (id INT PRIMARY KEY, j JSON, other JSON)",
                    "INSERT INTO t (id, j) VALUES (1, JSON_OBJECT('n', 0, 'list', JSON_ARRAY(1, 2, 3, JSON_ARRAY(4, 5)), 'odd \"[k]', 1, 'pad', REPEAT('x', 50000)))",
                    "UPDATE t SET other = j",
                    "CREATE TABLE keyless AS SELECT * FROM t WHERE FALSE",
                    "INSERT INTO keyless SELECT * FROM t");
            for (String edit : List.of(
                    "JSON_SET(j, '$.n', DATE'2024-02-29', '$.a', JSON_OBJECT('x', 1), '$.a.y', NULL, '$.list[last][last-1]', 1.50, '$.list[9]', 7)",
                    "JSON_REPLACE(JSON_REMOVE(j, '$.list[0]', '$.list[0]'), '$.list[last]', x'00', '$.\"odd \\\\\"[k]\"', 'é''')",
                    "JSON_SET(JSON_REMOVE(j, '$.n'), '$.n', 1, '$.a.x[1]', 2, '$.é', 3)",
                    // MySQL 5.7 has no path for the empty key.
                    to == MARIADB ? "JSON_SET(j, '$.\"\"', 4)" : "j",
                    manyEdits)) {
                String update = " SET j = " + edit + ", other = JSON_SET(other, '$.n', LENGTH(j))";
                run.write(PARTIAL, "SET binlog_row_image = " + image, "UPDATE t" + update, "UPDATE keyless" + update);
            }
            run.catchUp();
            run.assertSameAnswer("SELECT CAST(j AS CHAR), CAST(other AS CHAR) FROM %s.t");
            run.assertSameAnswer("SELECT CAST(j AS CHAR), CAST(other AS CHAR) FROM %s.keyless");

            run.tamper("UPDATE t SET j = '{}'");
            run.write(PARTIAL, "SET binlog_row_image = MINIMAL", "UPDATE t SET j = JSON_SET(j, '$.n', 2)");
            run.assertStops(
                    to == MARIADB ? ErrorCode.UNSUPPORTED_CHANGE : ErrorCode.SERVER_REJECTED,
                    "not the one that the upstream edited");
        }
    }

    @Test
    @Tag("long")
    void textThatMariaDbHasMadeItselfIsComparedByValue() {
        try (PairRun run = new PairRun(MYSQL, MARIADB)) {
            run.write(
                    "CREATE TABLE keyless (j TEXT)",
                    "INSERT INTO keyless VALUES ('{\"b\":1,\"a\":2}'), ('[1.0]'), ('[1]')",
                    "ALTER TABLE keyless MODIFY j JSON",
                    "DELETE FROM keyless WHERE JSON_TYPE(j->'$[0]') <> 'DOUBLE'",
                    "CREATE TABLE t (id INT PRIMARY KEY, j JSON AS (JSON_OBJECT('zz', id, 'a', 1)) STORED)",
                    "INSERT INTO t (id) VALUES (1), (2)");

            run.assertEndsEqual();
            run.assertSameAnswer("SELECT CAST(j AS CHAR) FROM %s.keyless");
        }
    }

    @Test
    @Tag("long")
    void aDocumentThatMariaDbCannotHoldStopsTheNode() {
        try (PairRun run = new PairRun(MYSQL, MARIADB)) {
            run.write("CREATE TABLE t (j JSON)", "INSERT INTO t VALUES (CONCAT(REPEAT('[', 40), REPEAT(']', 40)))");
            run.assertStops(ErrorCode.SERVER_REJECTED, "nested 32 deep");
            run.tamper("ALTER TABLE t MODIFY j LONGTEXT CHARACTER SET utf8mb4");
            run.catchUp();
            run.assertSameAnswer("SELECT CAST(j AS CHAR) FROM %s.t");

            run.write("INSERT INTO t VALUES (JSON_ARRAY(_ascii x'FF'))");
            run.assertStops(ErrorCode.UNSUPPORTED_CHANGE, "column j of " + run.database + ".t", "not UTF-8");
        }
    }

    @Test
    void textOfMySqlStaysOutOfAJsonColumn() {
        try (PairRun run = new PairRun(MYSQL, MYSQL)) {
            run.write("CREATE TABLE t (j LONGTEXT COLLATE utf8mb4_bin)");
            run.catchUp();
            run.tamper("ALTER TABLE t MODIFY j JSON");
            run.write("INSERT INTO t VALUES ('[1.10,  2]')");
            run.assertStops(ErrorCode.TABLE_MISMATCH, "its column j is json");
        }
    }

    @Test
    void mariaDbsTextIsParsedWhenItsCharacterSetIsLoggedToo() {
        try (PairRun run = new PairRun(MARIADB, MYSQL)) {
            run.write("CREATE TABLE t (j JSON)");
            run.catchUp();
            run.tamper("DROP TABLE t", "CREATE TABLE t (j JSON)");
            String metadata = run.upstream.value("SELECT @@binlog_row_metadata");
            run.write(
                    "SET GLOBAL binlog_row_metadata = MINIMAL",
                    "INSERT INTO t VALUES ('[1,2]')",
                    "SET GLOBAL binlog_row_metadata = " + metadata);
            run.catchUp();
            assertThat(run.downstream.column("SELECT j FROM " + run.database + ".t"))
                    .containsExactly("[1, 2]");
        }
    }

    @Test
    void mariaDbsTextIsParsedForARealJsonColumn() {
        try (PairRun run = new PairRun(MARIADB, MYSQL)) {
            run.write("CREATE TABLE t (id INT, j JSON)");
            run.catchUp();
            run.tamper("DROP TABLE t", "CREATE TABLE t (id INT, j JSON)");
            run.write(
                    "INSERT INTO t VALUES (1, '{\"zz\":0.9999999999999999, \"a\":[1.10,18446744073709551615,\"\\\\u00e9\"]}'), (2, '7'), (3, NULL)",
                    "UPDATE t SET j = '\"x\"' WHERE id = 2",
                    "UPDATE t SET id = id + 10");
            run.catchUp();
            assertThat(run.downstream.column(
                            "SELECT CAST(j AS CHAR) FROM " + run.database + ".t WHERE id < 13 ORDER BY id"))
                    .containsExactly(
                            "{\"a\": [1.1, 18446744073709551615, \"é\"], \"zz\": 0.9999999999999999}", "\"x\"");

            run.write("INSERT INTO t VALUES (4, '{\"a\": 1, \"a\": 2}')");
            run.assertStops(ErrorCode.UNSUPPORTED_CHANGE, "column j of", "the key \"a\" twice");
            run.tamper("ALTER TABLE t MODIFY j LONGTEXT CHARACTER SET utf8mb4");
            run.catchUp();
            run.assertSameAnswer("SELECT j FROM %s.t WHERE id = 4");
        }
    }

    @ParameterizedTest(name = "into {0}")
    @CsvSource({"MARIADB", "MYSQL_5_7"})
    @Tag("long")
    void longValuesArriveUnderASmallPacketLimit(ServerKind to) {
        try (PairRun run = new PairRun(MYSQL, to)) {
            run.write(
                    "CREATE TABLE keyless (j JSON, body LONGBLOB, words LONGTEXT CHARSET latin1)",
                    "INSERT INTO keyless VALUES (JSON_OBJECT('quotes', REPEAT('''', 900000), 'cost', 1.50), REPEAT(x'5C', 1000000), REPEAT('é', 1000000))",
                    "UPDATE keyless SET j = JSON_ARRAY(j, 1)");
            String limit = run.downstream.value("SELECT @@global.max_allowed_packet");
            run.downstream.execute("SET GLOBAL max_allowed_packet = 1048576");
            try {
                run.catchUp();
                run.write("INSERT INTO keyless (j) VALUES (JSON_ARRAY(REPEAT('a', 700000), REPEAT('b', 700000)))");
                run.assertStops(
                        to == MARIADB ? ErrorCode.UNSUPPORTED_CHANGE : ErrorCode.SERVER_REJECTED, "max_allowed_packet");
            } finally {
                run.downstream.execute("SET GLOBAL max_allowed_packet = " + limit);
            }
            run.assertEndsEqual();
        }
    }
}
