package io.drainer.it.verify;

import static io.drainer.it.fixture.ServerKind.MARIADB;
import static io.drainer.it.fixture.ServerKind.MYSQL;
import static io.drainer.it.verify.InProcess.assertAllEqual;
import static io.drainer.it.verify.InProcess.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.ServerKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What verify sees in the rows of MySQL 5.7 and MariaDB, as they are stored and as a binlog without signs shows them. */
class UnlikeRowsIT {
    /** A type, a value of it, and the one nearest to that. */
    private record Sample(String type, String value, String neighbour) {}

    private static final String SIXTY_FOUR =
            IntStream.range(0, 64).mapToObj("'m%s'"::formatted).collect(joining(",", "SET(", ")"));

    private static final List<Sample> SAMPLES = List.of(
            new Sample("TINYINT UNSIGNED", "255", "254"),
            new Sample("SMALLINT UNSIGNED", "65535", "NULL"),
            new Sample("MEDIUMINT UNSIGNED", "16777215", "8388607"),
            new Sample("INT(12) ZEROFILL", "4294967295", "0"),
            new Sample("BIGINT UNSIGNED", "18446744073709551615", "18446744073709551614"),
            new Sample("MEDIUMINT", "-8388608", "-8388607"),
            new Sample("DECIMAL(65, 30)", "-0.000000000000000000000000000001", "0"),
            new Sample("DECIMAL(6, 2) ZEROFILL", "1.5", "1.51"),
            new Sample("FLOAT", "1", "1.00000012"),
            new Sample("FLOAT(7, 2)", "0.1", "0.11"),
            new Sample("DOUBLE", "0.1", "0.10000000000000002"),
            new Sample("DOUBLE", "0", "4.9E-324"),
            new Sample("BIT(64)", "18446744073709551615", "18446744073709551614"),
            new Sample("BIT(1)", "0", "NULL"),
            new Sample("YEAR", "0", "2000"),
            new Sample("DATE", "'2023-02-31'", "'2023-03-03'"),
            new Sample("DATE", "'0000-00-00'", "NULL"),
            new Sample("TIME(6)", "'-00:00:00.000001'", "'00:00:00.000001'"),
            new Sample("TIME", "'-838:59:59'", "'-838:59:58'"),
            new Sample("DATETIME(3)", "'2020-00-00 00:00:00.100'", "'2020-00-00 00:00:00.101'"),
            new Sample("TIMESTAMP(6) NULL", "'2038-01-19 03:14:07.999999'", "'2038-01-19 03:14:07.999998'"),
            new Sample("TIMESTAMP NULL", "0", "'1970-01-01 00:00:01'"),
            new Sample("CHAR(5)", "'é😀 '", "'É😀'"),
            new Sample("CHAR(5) CHARACTER SET utf16 COLLATE utf16_bin", "'é'", "'e'"),
            new Sample("VARCHAR(9) CHARACTER SET latin1", "'é'", "'é '"),
            new Sample("VARCHAR(9) CHARACTER SET utf8 COLLATE utf8_general_ci", "''", "NULL"),
            new Sample("BINARY(4)", "x'ff'", "x'ff20'"),
            new Sample("VARBINARY(4)", "x'ff'", "x'ff00'"),
            new Sample("MEDIUMTEXT", "REPEAT('é', 999)", "CONCAT(REPEAT('é', 998), 'e')"),
            new Sample("ENUM('', 'b', '😀')", "1", "0"),
            new Sample("ENUM('a', x'ff') CHARACTER SET binary", "2", "1"),
            new Sample(SIXTY_FOUR, "'m0,m63'", "'m63'"),
            new Sample("GEOMETRY", "ST_GeomFromText('POINT(1 2)', 3857)", "ST_GeomFromText('POINT(1 2)')"),
            new Sample(
                    "LINESTRING",
                    "ST_GeomFromText('LINESTRING(0 0, 1 1, 2 2, 3 3)')",
                    "ST_GeomFromText('LINESTRING(0 0, 1 1, 2 2, 3 3.0000000000000004)')"),
            new Sample(
                    "JSON",
                    "'{\"bb\":[1.0,1e20,2e23,-1.2345678901234567e-8,null],\"c\":\"\\\\u00e9\\\\n😀\"}'",
                    "'{\"bb\":[1.0,1e20,2e23,-1.2345678901234567e-8,null],\"c\":\"e\\\\n😀\"}'"),
            new Sample("JSON", "'18446744073709551615'", "'18446744073709551614'"),
            new Sample("JSON", "'null'", "NULL"),
            new Sample("JSON", "'[1]'", "'[\"1\"]'"));

    private static final List<Sample> OF_MARIADB = List.of(
            new Sample("UUID", "'123e4567-e89b-12d3-a456-426655440000'", "'123e4567-e89b-12d3-a456-426655440001'"),
            new Sample("YEAR(2)", "1901", "2001"),
            new Sample("INET4", "'1.2.0.0'", "'1.2.0.1'"),
            new Sample("INET6", "'::'", "'::1'"),
            new Sample("VARCHAR(999) COMPRESSED", "REPEAT('a', 999)", "REPEAT('a', 998)"),
            new Sample("BLOB COMPRESSED", "'a'", "'A'"),
            new Sample("INT INVISIBLE", "1", "2"));

    @TempDir
    Path folder;

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MARIADB,MYSQL", "MYSQL,MYSQL_5_7", "MYSQL_5_7,MYSQL_5_7"})
    void soItIsOnTheOtherPairs(ServerKind from, ServerKind to) {
        findsTheSmallestChangeOfEveryTypeAndNoOther(from, to);
    }

    @ParameterizedTest
    @CsvSource({"MYSQL_5_7,MYSQL", "MYSQL,MARIADB", "MARIADB,MARIADB"})
    void findsTheSmallestChangeOfEveryTypeAndNoOther(ServerKind from, ServerKind to) {
        List<Sample> samples = new ArrayList<>(SAMPLES);
        samples.addAll(from == MARIADB && to == MARIADB ? OF_MARIADB : List.of());
        StringBuilder columns = new StringBuilder();
        StringBuilder values = new StringBuilder();
        List<String> damage = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int place = 0; place < samples.size(); place++) {
            Sample sample = samples.get(place);
            long id = 4_000_000_000L + place;
            columns.append(", c%s %s".formatted(place, sample.type()));
            values.append(", c%s = %s".formatted(place, sample.value()));
            damage.add("UPDATE t SET c%s = %s WHERE id = %s".formatted(place, sample.neighbour(), id));
            expected.add("CHANGED [id=%s, k='é'] [c%s]".formatted(id, place));
        }
        try (TwoSides sides = new TwoSides(folder, from, to)) {
            String key = "id INT UNSIGNED, k CHAR(1) CHARACTER SET latin1 DEFAULT 'é'";
            sides.both(
                    "CREATE TABLE t (%s, PRIMARY KEY (id, k)%s)".formatted(key, columns),
                    IntStream.rangeClosed(0, samples.size())
                            .mapToObj(place -> "(" + (4_000_000_000L + place) + ")")
                            .collect(joining(", ", "INSERT INTO t (id) VALUES ", "")),
                    "UPDATE t SET id = id" + values,
                    "CREATE TABLE bag (%s%s)".formatted(key, columns),
                    "INSERT INTO bag SET id = 1" + values,
                    "INSERT INTO bag SET id = 1" + values,
                    "CREATE TABLE short_bag (n TINYINT UNSIGNED, j JSON)",
                    "INSERT INTO short_bag VALUES (200, '[1]'), (200, '[1]'), (201, '[2]')");
            sides.tamper(damage.toArray(String[]::new));
            sides.tamper("DELETE FROM short_bag WHERE n = 200 LIMIT 1");
            sides.stopHere();
            assertFinds(expected, sides.verify(7));

            // Only the binlog has the rows now.
            sides.write("DELETE FROM t", "DELETE FROM bag LIMIT 1", "UPDATE short_bag SET n = 255 WHERE n = 201");
            assertFinds(expected, sides.verify(7));
        }
    }

    private static void assertFinds(List<String> expected, Map<String, TableReport> reports) {
        assertThat(rows(reports.get("t"))).containsExactlyElementsOf(expected);
        assertThat(reports.get("t").definition()).isEmpty();
        assertAllEqual(List.of(reports.get("bag")));
        assertThat(rows(reports.get("short_bag"))).containsExactly("MISSING [n=200, j='[1]']");
    }

    @Test
    void jsonAndZerosAreComparedAsFarAsMariaDbKeepsThem() {
        try (TwoSides sides = new TwoSides(folder, MYSQL, MARIADB)) {
            sides.both("CREATE TABLE t (id INT PRIMARY KEY, j JSON, d DOUBLE)");
            sides.write(
                    "INSERT INTO t VALUES (1, JSON_ARRAY(1.50, DATE'2020-01-01', 2E23, 5E-324), -0E0)",
                    "INSERT INTO t VALUES (2, JSON_ARRAY(CAST(REPEAT(x'00', 60) AS BINARY)), 0), (3, '{\"a\": 1}', 0)");
            sides.tamper(
                    "INSERT INTO t VALUES (1, '[1.5,\"2020-01-01\",1.9999999999999998e23,4.9e-324]', 0)",
                    "INSERT INTO t VALUES (2, CONCAT('[\"base64:type15:', REPEAT('A', 80), '\"]'), 0)",
                    "INSERT INTO t VALUES (3, '{\"a\": 2, \"a\": 1}', 0)");
            sides.stopHere();

            TableReport report = sides.verify(10).get("t");

            assertThat(rows(report)).containsExactly("CHANGED [id=3] [j]");
            assertThat(report.uncompared())
                    .containsExactly("the SQL types of values inside JSON", "the sign of a zero in FLOAT and DOUBLE");
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7,MYSQL_5_7", "MYSQL,MARIADB", "MYSQL,MYSQL"})
    void aValueThatOutgrowsAPacketIsHashedOrNotSettled(ServerKind from, ServerKind to) {
        try (TwoSides sides = new TwoSides(folder, from, to)) {
            sides.both(
                    "CREATE TABLE blobs (id INT PRIMARY KEY, b LONGBLOB)",
                    "INSERT INTO blobs VALUES (1, REPEAT('x', 99999)), (2, REPEAT('x', 99999))",
                    "CREATE TABLE documents (j JSON)",
                    "INSERT INTO documents VALUES (JSON_ARRAY(REPEAT('x', 99999), 1))");
            sides.tamper(
                    "UPDATE blobs SET b = CONCAT(REPEAT('x', 99998), 'y') WHERE id = 2",
                    "UPDATE documents SET j = JSON_SET(j, '$[1]', 2)");
            sides.stopHere();
            long usual = sides.upstream.number("SELECT @@max_allowed_packet");
            sides.both("SET GLOBAL max_allowed_packet = 65536");
            try {
                Map<String, TableReport> reports = sides.verify(10);

                assertThat(rows(reports.get("blobs"))).containsExactly("CHANGED [id=2] [b]");
                assertThat(reports.get("documents").result()).isEqualTo(TableReport.Result.UNSETTLED);
                assertThat(reports.get("documents").doubts())
                        .singleElement()
                        .asString()
                        .contains("max_allowed_packet");
            } finally {
                sides.both("SET GLOBAL max_allowed_packet = " + usual);
            }
        }
    }

    @Test
    void aKeyThatTheSidesOrderDifferentlyRaisesNoAlarm() {
        try (TwoSides sides = new TwoSides(folder, MYSQL, ServerKind.MYSQL_5_7)) {
            sides.node.set("syncer.collations.utf8mb4_0900_as_cs", "utf8mb4_bin");
            for (String table : List.of("mixed", "holed", "digits")) {
                String create = "CREATE TABLE " + table + " (k VARCHAR(9) COLLATE %s PRIMARY KEY, n INT)";
                sides.write(create.formatted("utf8mb4_0900_as_cs"));
                sides.tamper(create.formatted("utf8mb4_bin"));
            }
            sides.both(
                    "INSERT INTO mixed (k) VALUES ('a'), ('B'), ('c'), ('D'), ('é'), ('F'), ('_'), ('z')",
                    "INSERT INTO holed SELECT * FROM mixed",
                    "INSERT INTO digits (k) VALUES ('1'), ('2'), ('3'), ('4'), ('5')");
            sides.tamper("DELETE FROM holed WHERE k = 'D'", "UPDATE digits SET n = 1 WHERE k = '4'");
            sides.stopHere();

            Map<String, TableReport> reports = sides.verify(2);

            assertAllEqual(List.of(reports.get("mixed")));
            assertThat(reports.get("mixed").rows()).isEqualTo(8);
            assertThat(rows(reports.get("holed"))).containsExactly("MISSING [k='D']");
            assertThat(rows(reports.get("digits"))).containsExactly("CHANGED [k='4'] [n]");
        }
    }

    @Test
    void followsMariaDbsOwnKeysAndSequences() {
        try (TwoSides sides = new TwoSides(folder, MARIADB, MARIADB)) {
            sides.both(
                    "CREATE TABLE ids (u UUID, a INET6, n INT, PRIMARY KEY (u, a))",
                    "INSERT INTO ids SELECT CONCAT('0000000', 9 - seq, '-0000-', seq, '000-8000-00000000000', seq % 3), '1::', 0 FROM seq_1_to_7",
                    "CREATE TABLE long_key (k TEXT NOT NULL UNIQUE, n INT UNSIGNED)",
                    "INSERT INTO long_key VALUES ('a', 4000000000), ('b', 2)",
                    "CREATE SEQUENCE same",
                    "CREATE SEQUENCE damaged",
                    "CREATE SEQUENCE ahead NOCACHE",
                    "CREATE TABLE numbered (id INT DEFAULT NEXTVAL(same), weight FLOAT DEFAULT 1.5)",
                    "INSERT INTO numbered VALUES ()");
            sides.tamper(
                    "UPDATE ids SET n = 1 WHERE u = '00000005-0000-4000-8000-000000000001'", "DO NEXTVAL(damaged)");
            sides.stopHere();
            sides.write("UPDATE ids SET n = 2", "DELETE FROM long_key WHERE k = 'a'", "DO NEXTVAL(ahead)");

            Map<String, TableReport> reports = sides.verify(2);

            assertThat(rows(reports.get("ids")))
                    .containsExactly("CHANGED [u='00000005-0000-4000-8000-000000000001', a='1::'] [n]");
            assertAllEqual(List.of(reports.get("long_key"), reports.get("same"), reports.get("numbered")));
            assertThat(rows(reports.get("damaged")))
                    .hasSize(2)
                    .anyMatch(row -> row.startsWith("EXTRA [next_not_cached_value=1001,"));
            assertThat(reports.get("ahead").doubts())
                    .containsExactly("the binlog does not show what the sequence held at the node's position");
        }
    }
}
