package io.drainer.mysql.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Column;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real server logs for each column type is decoded to what the server itself says that it stored. */
@Timeout(120)
final class RowValuesIT {
    private final MySqlServer server = SharedServers.upstream();
    private final String database = SharedServers.uniqueName("row_values");
    private final String table = database + ".t";

    @BeforeEach
    void createDatabase() {
        server.execute("CREATE DATABASE " + database);
    }

    @AfterEach
    void dropDatabase() {
        server.execute("DROP DATABASE " + database);
    }

    @Test
    void integersKeepTheirSignAtEveryWidth() {
        List<String> types = new ArrayList<>();
        for (String type : List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT")) {
            // The columns in between would shift the signs if we counted other columns than the server does.
            types.addAll(List.of("YEAR", type, "BIT(3)", "DECIMAL(3,1)", type + " UNSIGNED", "ENUM('a')"));
        }
        assertStoredAsPrinted(types, "-1e30", "-1", "0", "1", "2155", "1e30");
    }

    @Test
    void decimalsKeepEveryDigit() {
        List<String> types = new ArrayList<>(List.of("DECIMAL(65,0)", "DECIMAL(65,30)", "DECIMAL(30,30)"));
        for (int digits = 1; digits <= 19; digits++) {
            types.add("DECIMAL(%d,%d)".formatted(digits, digits / 2));
            types.add("DECIMAL(%d,%d)".formatted(digits + 9, digits));
        }
        assertStoredAsPrinted(
                types, "0", "-0.5", "1000000000.000000001", "-123456789012.0000000012345", "1e70", "-1e70", "NULL");
    }

    @Test
    void timesKeepTheirSignAndFraction() {
        assertStoredAsPrinted(
                withEveryScale("TIME"),
                "'-838:59:59'",
                "'838:59:59'",
                "'-00:00:00.000001'",
                "'-00:00:00.1'",
                "'-01:02:03.040506'",
                "'00:00:00'",
                "'99:59:59.999999'");
    }

    @Test
    void datesMayBeZeroOrImpossible() {
        List<String> types = new ArrayList<>(List.of("DATE"));
        types.addAll(withEveryScale("DATETIME"));
        types.addAll(withEveryScale("TIMESTAMP"));
        assertStoredAsPrinted(
                types,
                "'0000-00-00 00:00:00'",
                "'2023-02-31 01:02:03.000456'",
                "'2020-00-00 00:00:00'",
                "'0001-01-01 00:00:00.1'",
                "'1970-01-01 00:00:01'",
                "'2038-01-19 03:14:07.499999'",
                "'9999-12-31 23:59:59.499999'");
    }

    @Test
    void bitsEnumsAndSetsAreNumbers() {
        String members = IntStream.range(0, 64).mapToObj(n -> "'m" + n + "'").collect(joining(","));
        String many = IntStream.range(0, 300).mapToObj(n -> "'m" + n + "'").collect(joining(","));
        assertStoredAsPrinted(
                List.of("BIT(1)", "BIT(9)", "BIT(64)", "SET('a','b')", "SET(" + members + ")", "ENUM(" + many + ")"),
                "0",
                "2",
                "300",
                "9223372036854775807");
    }

    @Test
    void floatsKeepEveryBit() {
        Collected read = Collected.after(
                server,
                "CREATE TABLE " + table + " (f FLOAT, d DOUBLE)",
                "INSERT INTO " + table + " VALUES (0.1, 4.9e-324), (-3.4028234e38, 1.7976931348623157e308)");

        assertThat(read.inserted())
                .containsExactly(
                        new Row(new Value.Real(0.1f), new Value.Real(Double.MIN_VALUE)),
                        new Row(new Value.Real(-Float.MAX_VALUE), new Value.Real(Double.MAX_VALUE)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"utf8mb4", "gbk"}) // the server lists the collations in one of two ways
    void textKeepsItsBytesAndCollation(String most) {
        Collected read = Collected.after(
                server,
                """
                CREATE TABLE %1$s (e ENUM('a') CHARSET ascii, g POINT, j JSON, s SET('a') CHARSET ascii,
                    a CHAR(255) COLLATE utf8mb4_0900_ai_ci, b VARCHAR(10) CHARSET latin1, c BINARY(3),
                    d TINYTEXT CHARSET %2$s, f MEDIUMTEXT CHARSET %2$s, h VARCHAR(300) CHARSET %2$s,
                    i TEXT CHARSET utf8mb4, k TEXT CHARSET utf8mb4, l TEXT CHARSET utf8mb4, m LONGTEXT CHARSET %2$s)
                """.formatted(table, most),
                "INSERT INTO " + table
                        + " (g, j, a, b, c) VALUES (ST_SRID(POINT(0, 0), 4326), '7', '😀', 'é', x'00ff')");

        int common = most.equals("gbk") ? 28 : 255;
        assertThat(read.all(Entry.Rows.class).get(0).table().columns())
                .extracting(Column::collation)
                .containsExactly(0, 0, 0, 0, 255, 8, 63, common, common, common, 255, 255, 255, common);
        Row row = read.inserted().get(0);
        assertThat(List.of(row.get(1), row.get(2), row.get(4), row.get(5), row.get(6)))
                .containsExactly(
                        bytes("e6100000" + "0101000000" + "00".repeat(16)),
                        json("050700"),
                        bytes("f09f9880"),
                        bytes("e9"),
                        bytes("00ff"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "ON"})
    void aValueMaySpanSeveralPackets(String compression) {
        int length = 17 << 20;
        Collected read = Collected.after(
                server,
                "CREATE TABLE " + table + " (b LONGBLOB)",
                "SET binlog_transaction_compression = " + compression,
                "INSERT INTO %s VALUES (CONCAT(REPEAT('x', %d), 'y'))".formatted(table, length - 1));

        byte[] expected = new byte[length];
        Arrays.fill(expected, (byte) 'x');
        expected[length - 1] = 'y';
        assertThat(Arrays.mismatch(((Value.Bytes) read.inserted().get(0).get(0)).bytes(), expected))
                .isEqualTo(-1);
    }

    @Test
    void minimalImagesLeaveColumnsAbsent() {
        Collected read = Collected.after(
                server,
                "CREATE TABLE " + table + " (id INT PRIMARY KEY DEFAULT 1, a INT, b BLOB)",
                "SET binlog_row_image = MINIMAL",
                "INSERT INTO " + table + " VALUES ()",
                "UPDATE " + table + " SET b = 'z'",
                "SET binlog_row_image = NOBLOB",
                "DELETE FROM " + table);

        Value one = new Value.Signed(1);
        assertThat(read.changes())
                .containsExactly(
                        new RowChange.Insert(new Row(Value.ABSENT, Value.ABSENT, Value.ABSENT)),
                        new RowChange.Update(
                                new Row(one, Value.ABSENT, Value.ABSENT),
                                new Row(Value.ABSENT, Value.ABSENT, bytes("7a"))),
                        new RowChange.Delete(new Row(one, Value.NULL, Value.ABSENT)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FULL", "MINIMAL"})
    void partialJsonUpdatesAreEdits(String image) {
        server.execute(
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, untouched JSON, j JSON)",
                "INSERT INTO " + table + " VALUES (1, '[]', JSON_OBJECT('a', 1, 'b', 2, 'pad', REPEAT('x', 200)))");

        Collected read = Collected.after(
                server,
                "SET binlog_row_value_options = PARTIAL_JSON, binlog_row_image = " + image,
                "UPDATE " + table + " SET j = JSON_REMOVE(JSON_SET(j, '$.a', 7), '$.b')");

        assertThat(((RowChange.Update) read.changes().get(0)).after().get(2))
                .isEqualTo(new JsonPatch(List.of(
                        new JsonPatch.Edit(JsonPatch.Action.REPLACE, "$.a", json("050700")),
                        new JsonPatch.Edit(JsonPatch.Action.REMOVE, "$.b", null))));
    }

    @Test
    void hiddenIndexColumnsDoNotDisturbTheOthers() {
        Collected read = Collected.after(
                server,
                """
                CREATE TABLE %s (id INT, j JSON, u INT UNSIGNED, INDEX ((id + 1)),
                    INDEX ((CAST(j->'$.n' AS UNSIGNED ARRAY))), INDEX ((CAST(j->'$.s' AS CHAR(9) ARRAY))),
                    INDEX ((CAST(j->'$.d' AS DECIMAL(5,2) ARRAY))), INDEX ((CAST(j->'$.t' AS DATETIME ARRAY))))
                """.formatted(table),
                "INSERT INTO " + table
                        + " VALUES (1, '{\"n\": [1], \"s\": [\"a\"], \"d\": [1.5]}', 4294967295), (2, NULL, 0)");

        assertThat(read.ids()).containsExactly(1L, 2L);
        assertThat(read.inserted().get(0).get(2)).isEqualTo(new Value.Unsigned(4294967295L));
    }

    private static List<String> withEveryScale(String type) {
        return IntStream.rangeClosed(0, 6)
                .mapToObj(scale -> type + "(" + scale + ")")
                .toList();
    }

    /** Puts each literal into a column of each type, leaving it to the server to clip it. */
    private void assertStoredAsPrinted(List<String> types, String... literals) {
        StringJoiner definitions = new StringJoiner(", ");
        StringJoiner printed = new StringJoiner(", ");
        for (int column = 0; column < types.size(); column++) {
            String type = types.get(column);
            definitions.add("c" + column + " " + type + " NULL");
            boolean numbered = type.matches("(BIT|ENUM|SET|YEAR).*");
            printed.add((numbered ? "CONCAT(CAST(c%d AS UNSIGNED))" : "CONCAT(c%d)").formatted(column));
        }
        String rows = Stream.of(literals)
                .map(literal -> "(" + String.join(",", Collections.nCopies(types.size(), literal)) + ")")
                .collect(joining(","));
        Collected read = Collected.after(
                server,
                "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'",
                "CREATE TABLE " + table + " (" + definitions + ")",
                "INSERT INTO " + table + " VALUES " + rows);

        assertThat(Lists.transform(read.inserted(), RowValuesIT::print))
                .hasSize(literals.length)
                .isEqualTo(server.rows("SELECT /*+ SET_VAR(time_zone = '+00:00') */ " + printed + " FROM " + table));
    }

    private static List<String> print(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> print(row.get(column)))
                .toList();
    }

    private static String print(Value value) {
        if (value instanceof Value.Signed signed) {
            return Long.toString(signed.value());
        }
        if (value instanceof Value.Unsigned unsigned) {
            return Long.toUnsignedString(unsigned.bits());
        }
        if (value instanceof Value.Decimal decimal) {
            return decimal.text();
        }
        return value == Value.NULL ? null : ((Value.Temporal) value).text();
    }

    private static Value.Bytes bytes(String hex) {
        return new Value.Bytes(HexFormat.of().parseHex(hex));
    }

    private static Value.Json json(String hex) {
        return new Value.Json(bytes(hex));
    }
}
