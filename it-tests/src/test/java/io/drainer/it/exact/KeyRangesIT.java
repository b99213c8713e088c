package io.drainer.it.exact;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.TcpProxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Rows with integer keys are written as ranges or lists. A statement that fails is retried row by row, so the log is checked too. */
class KeyRangesIT extends ReplicationTest {
    private static final String RETRIED = "A batch failed";
    private static final String NUMBERS =
            "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 199)";

    @Test
    void everyKindOfValueArrivesExactlyAtBothEndsOfEveryKindOfKey() {
        write(
                """
                CREATE TABLE t (id BIGINT PRIMARY KEY, big BIGINT UNSIGNED, small TINYINT, amount DECIMAL(65, 30),
                  day DATE, moment DATETIME(6), stamp TIMESTAMP(3) NULL ON UPDATE NOW(3), fixed BINARY(4),
                  wide VARCHAR(9) CHARSET utf16, narrow CHAR(9) CHARSET latin1, body MEDIUMBLOB,
                  twice INT AS (small * 2) STORED, choice ENUM('2', '1'), bits BIT(16), year YEAR)
                """,
                "CREATE TABLE u (id BIGINT UNSIGNED PRIMARY KEY, k INT)",
                "CREATE TABLE low LIKE u",
                "CREATE TABLE digits (n BIGINT PRIMARY KEY)",
                "INSERT INTO digits " + NUMBERS + " SELECT n FROM numbers",
                "INSERT INTO t (id) SELECT n - 100 FROM digits WHERE n <> 150",
                "INSERT INTO t (id) SELECT 9223372036854775807 - n FROM digits",
                "INSERT INTO t (id) SELECT -9223372036854775808 + n FROM digits",
                "INSERT INTO low (id) SELECT n FROM digits",
                "INSERT INTO u (id) SELECT CAST(9223372036854775708 AS UNSIGNED) + n FROM digits",
                "INSERT INTO u (id) SELECT 18446744073709551615 - n FROM digits");
        drainer.catchUp();

        write("SET sql_mode = 'ALLOW_INVALID_DATES'", """
                UPDATE t SET big = ~(id & 7), small = id % 100, day = IF(id & 1, '0000-00-00', '2023-02-31'),
                  amount = -99999999999999999999999999999999999.000000000000000000000000000001 + (id & 7),
                  moment = '9999-12-31 23:59:59.999999', fixed = UNHEX(IF(id & 1, '5C27', 'FF000000')),
                  wide = CONCAT('😀', id & 7), narrow = 'é ', body = REPEAT(CHAR(id & 255), 3000)
                """, "UPDATE u SET k = id % 1000");
        catchUpInRanges();

        write("UPDATE t SET big = IF(id & 1, NULL, 1), wide = IF(id & 2, NULL, ''), amount = NULL");
        catchUpInRanges();

        write(
                "UPDATE t SET choice = 1 + (id & 1), bits = 48 + (id & 7), year = 0",
                "UPDATE u SET k = NULL",
                "UPDATE low SET k = id");
        catchUpInRanges();

        write("DELETE FROM t WHERE id <> 7", "DELETE FROM u WHERE id <> 100");
        catchUpInRanges();
    }

    @Test
    void scatteredRowsEachGetTheirOwnValuesUpToTheKeysThatADoubleCannotTellApart() {
        write(
                """
                CREATE TABLE t (id BIGINT PRIMARY KEY, big BIGINT UNSIGNED, amount DECIMAL(65, 30), day DATE,
                  fixed BINARY(4), wide VARCHAR(9) CHARSET utf16, narrow CHAR(9) CHARSET latin1)
                """,
                "CREATE TABLE beyond LIKE t",
                "CREATE TABLE digits (n BIGINT PRIMARY KEY)",
                IntStream.range(0, 600)
                        .mapToObj(n -> "(" + n + ")")
                        .collect(joining(",", "INSERT INTO digits VALUES", "")),
                "INSERT INTO t (id) SELECT n - 300 FROM digits",
                "INSERT INTO t (id) SELECT 9007199254740991 - n FROM digits",
                "INSERT INTO t (id) SELECT -9007199254740991 + n FROM digits",
                "INSERT INTO beyond (id) SELECT 9223372036854775807 - n FROM digits");
        drainer.catchUp();

        write("SET sql_mode = 'ALLOW_INVALID_DATES'", """
                UPDATE t SET big = IF(id & 4, NULL, ~(id & 255)), day = IF(id & 1, '0000-00-00', '2023-02-31'),
                  amount = id + 0.000000000000000000000000000001 WHERE id % 7 NOT IN (0, 3) ORDER BY id DESC
                """, "UPDATE beyond SET big = id WHERE id % 7 <> 0");
        catchUpBy("INTERVAL(`id`,");
        write("""
                UPDATE t SET fixed = UNHEX(IF(id & 1, '5C27', 'FF000000')), wide = CONCAT('😀', id & 255),
                  narrow = IF(id & 2, 'é ', id & 255) WHERE id % 5 <> 0
                """);
        catchUpBy("INTERVAL(`id`,");
    }

    @Test
    void aRowThatIsMissingInsideARangeIsNamed() {
        write("CREATE TABLE t (id INT PRIMARY KEY, k INT)", "INSERT INTO t " + NUMBERS + " SELECT n, 0 FROM numbers");
        drainer.catchUp();

        for (String statement : List.of("UPDATE t SET k = 1", "DELETE FROM t")) {
            tamper("DELETE FROM t WHERE id = 77");
            write(statement);
            assertThat(drainer.run("run", "--until-caught-up").expectExit(1).stderr())
                    .contains(RETRIED, "ROW_MISSING", "(id=77)");

            tamper("INSERT INTO t VALUES (77, 0)");
            catchUpInRanges();
        }
    }

    private void catchUpInRanges() {
        catchUpBy("`id` BETWEEN ");
    }

    private void catchUpBy(String sql) {
        AtomicInteger packets = new AtomicInteger();
        try (TcpProxy proxy = TcpProxy.plaintextTo(downstream)) {
            var unused = proxy.cutAfter(packet -> {
                packets.addAndGet(packet.contains(sql) ? 1 : 0);
                return false;
            });
            assertThat(drainer.downstreamVia(proxy).catchUp().stderr()).doesNotContain(RETRIED);
        }
        drainer.set("syncer.to.port", downstream.port());
        assertThat(packets).hasPositiveValue();
        assertEqualSides();
    }
}
