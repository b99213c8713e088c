package io.drainer.mysql.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch;
import io.drainer.model.Value.JsonPatch.Action;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.SqlText;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Takes documents from one server's binlog, rebuilds them on another, and compares what that one logs. */
@Timeout(120)
class JsonSqlIT {
    private static final Value.Json SEVEN = json("050700");

    private JsonTable upstream;
    private JsonTable downstream;

    @BeforeEach
    void createTables() {
        upstream = new JsonTable(SharedServers.upstream());
        downstream = new JsonTable(SharedServers.downstream());
    }

    @AfterEach
    void disconnect() {
        upstream.close();
        downstream.close();
    }

    @Test
    void rebuildsEveryKindOfScalarByteForByte() {
        Stream<String> integers = IntStream.of(0, 15, 16, 31, 32, 63)
                .mapToObj(bit -> "(1 << " + bit + ")")
                .flatMap(edge -> Stream.of(edge, "(" + edge + " - 1)"))
                .flatMap(bits ->
                        Stream.of(bits, "CAST(" + bits + " AS SIGNED)", "CAST(~" + bits + " AS SIGNED)", "~" + bits));
        Stream<String> others = """
                NULL | TRUE | FALSE | 1e0 | -0e0 | 5e-324 | 1.7976931348623157e308 | 0.9999999999999999e0 | 1e22 | 1e23
                '' | 'null' | 'é😀\\0\\Z\\n"''\\\\/' | REPEAT('\\0"', 40000) | _ascii x'FF5C27' | _utf16 x'D83DDE00005C'
                DATE'0000-00-00' | DATE'2023-02-31' | DATE'0001-01-00' | DATE'9999-12-31'
                TIMESTAMP'0000-00-00 00:00:00' | TIMESTAMP'9999-12-31 23:59:59.999999'
                TIME'-00:00:00.000001' | TIME'31:59:59' | TIME'32:00:00' | TIME'63:00:00' | TIME'-100:02:03.5' | TIME'630:59:59'
                x'' | x'00FF5C27' | REPEAT(x'FE', 70000)""".lines().flatMap(Splitter.on(" | ")::splitToStream);
        insertInEveryPlace(Stream.concat(integers, others).toList());

        assertRebuiltByteForByte();
    }

    @Test
    void rebuildsTheTypesThatOnlyAColumnHas() {
        upstream.execute("""
                CREATE TABLE c (ts TIMESTAMP(6), b1 BIT(1), b64 BIT(64), bin BINARY(4), tb TINYBLOB, b BLOB,
                  mb MEDIUMBLOB, lb LONGBLOB, y YEAR, f FLOAT, e ENUM('x'), g GEOMETRY);
                INSERT INTO c VALUES
                  ('2038-01-19 03:14:07.999999', 1, ~0, x'FF00', x'80', x'00275C', REPEAT(x'22', 70000), 'l', 2155, 0.1, 'x', POINT(1, 2)),
                  ('0000-00-00', 0, 0, '', '', '', '', '', 0, 0, NULL, NULL),
                  ('1970-01-01 00:00:01', 0, 1, '"a"', 'null', '1', '[]', ' ', 1901, 0, NULL, NULL);
                INSERT INTO t (j) SELECT JSON_ARRAY(ts, b1, b64, bin, tb, b, mb, lb, y, f, e, g) FROM c;
                INSERT INTO t (j) SELECT JSON_ARRAYAGG(JSON_ARRAY(ts, b1, b64, bin, tb, b, mb, lb)) FROM c;
                INSERT INTO t (j) SELECT CAST(ts AS JSON) FROM c""");

        assertRebuiltByteForByte();
    }

    @Test
    void rebuildsThousandsOfColumnValuesWithAFewTemporaryTables() {
        upstream.execute("""
                CREATE TABLE c (ts TIMESTAMP, id BINARY(16), flag BIT(1), body BLOB);
                INSERT INTO c WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
                  SELECT FROM_UNIXTIME(i), UNHEX(HEX(i)), i % 2, UNHEX(HEX(i)) FROM n;
                INSERT INTO t (j) SELECT JSON_ARRAYAGG(JSON_ARRAY(ts, id, flag, body)) FROM c""");

        assertThat(JsonSql.append(new SqlText(), (Value.Json) upstream.logged().get(0)))
                .isEqualTo(8);
        assertRebuiltByteForByte();
    }

    @Test
    void rebuildsEveryBitOfADouble() {
        Random random = new Random(1);
        Stream<Double> anyBits =
                random.longs(5000).mapToObj(Double::longBitsToDouble).filter(Double::isFinite);
        // These lie on both sides of what goes as text.
        Stream<Double> fewDigits = Stream.generate(() ->
                        Double.valueOf((random.nextLong() >> random.nextInt(6, 64)) + "e" + random.nextInt(-30, 30)))
                .limit(10_000);
        upstream.execute(Stream.concat(anyBits, fewDigits)
                .map(value -> String.format(Locale.ROOT, "(JSON_ARRAY(%.17e))", new BigDecimal(value)))
                .collect(joining(",", "INSERT INTO t (j) VALUES ", "")));

        assertRebuiltByteForByte();
    }

    @Test
    void rebuildsAwkwardKeysAndTheDeepestNesting() {
        String keys = "'', 1, 'q\"''\\\\', 2, 'nul\\0', 3, 'é😀', 4, 'z', 5, 'Z', 6, 'a.b[0]', 7, 'é', 8, 'zz', 9";
        upstream.execute(
                "INSERT INTO t (j) VALUES (JSON_OBJECT(%1$s)), (JSON_OBJECT(%1$s, _ascii x'FF', 0, REPEAT('k', 65535), x'01'))"
                        .formatted(keys));
        for (String innermost : List.of("1", "x'01'")) {
            upstream.execute("INSERT INTO t (j) VALUES (" + "JSON_ARRAY(".repeat(99) + innermost + ")".repeat(100));
        }

        assertRebuiltByteForByte();
    }

    /** The stored precision can differ, as it counts leading zeros. No SQL can set it, or read it. */
    @Test
    void rebuildsTheValueAndScaleOfADecimal() {
        List<String> decimals = Lists.newArrayList(
                "0.", "0.00", "5.", "1/3", "-0.0 * 1", "MOD(-1.0, 1)", "CAST(1.5 AS DECIMAL(65, 30))");
        String digits = "9000000012".repeat(9);
        for (int length = 1; length <= 40; length++) {
            decimals.add(digits.substring(0, length) + "." + digits.substring(5, 45 - length));
            decimals.add("-0." + digits.substring(1, length + 1));
        }
        decimals.add("-" + "9".repeat(65) + ".");
        insertInEveryPlace(decimals);

        downstream.insert(upstream.logged());
        assertThat(downstream.texts()).isEqualTo(upstream.texts());
        assertThat(upstream.differencesFrom(downstream)).isEmpty();
    }

    @Test
    void theLongestTimeIsExactOrRefusedByTheServer() {
        try {
            downstream.insert(List.of(json("0f0b08000000fb6e340000")));
            assertThat(downstream.texts()).containsExactly("\"838:59:59.000000\"");
        } catch (DrainerException e) {
            assertThat(e.getMessage()).contains("cannot put a TIME of 838 hours into JSON");
        }
    }

    @Test
    void readsDocumentsWithGapsFromUpdatesInPlace() {
        upstream.execute("""
                INSERT INTO t (j) VALUES ('{"a": "a long text", "b": 1, "c": ["x", "y", 1.5], "dd": "end"}');
                UPDATE t SET j = JSON_SET(j, '$.a', 's', '$.b', 'fits');
                UPDATE t SET j = JSON_REMOVE(j, '$.c[0]', '$.dd', '$.a')""");

        downstream.insert(upstream.logged());
        assertThat(downstream.texts()).hasSize(3).endsWith("{\"b\": \"fits\", \"c\": [\"y\", 1.5]}");
    }

    @Test
    void repeatsPartialUpdates() {
        String manyEdits = IntStream.range(0, 1500)
                .mapToObj(index -> "'$.n', %1$d, '$.k%1$d', %1$d.5".formatted(index))
                .collect(joining(", ", "JSON_SET(j, ", ")"));
        List<String> updates = List.of(
                "JSON_SET(j, '$.n', DATE'2024-02-29', '$.new', JSON_OBJECT('x', 1), '$.new.y', NULL, '$.list[9]', 1.50)",
                "JSON_REPLACE(JSON_REMOVE(j, '$.list[0]', '$.list[0]'), '$.list[last]', x'00', '$.\"odd \\\\\"[k]\"', 'é''')",
                "JSON_SET(JSON_REMOVE(j, '$.n'), '$.n', 1, '$.new.x[1]', 2, '$.é', 3, '$.\"\"', 4)",
                manyEdits);
        upstream.execute("""
                INSERT INTO t (j) VALUES
                  (JSON_OBJECT('n', 0, 'list', JSON_ARRAY(1, 2, 3), 'odd "[k]', 1, 'pad', REPEAT('x', 100000)));
                SET binlog_row_value_options = 'PARTIAL_JSON'""");
        for (String update : updates) {
            upstream.execute("UPDATE t SET j = " + update);
        }

        List<Value> logged = upstream.logged();
        assertThat(logged).hasSize(1 + updates.size());
        downstream.insert(logged.subList(0, 1));
        for (Value patch : logged.subList(1, logged.size())) {
            downstream.patch((JsonPatch) patch);
        }
        assertThat(upstream.differencesFrom(downstream)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 500})
    void anInsertIntoAnArrayMovesTheCellsAfterItInEachRow(int detours) {
        downstream.execute("INSERT INTO t (j) VALUES ('[1, 2]'), ('[3]')");
        List<JsonPatch.Edit> edits = Lists.newArrayList(new JsonPatch.Edit(Action.INSERT, "$[1]", SEVEN));
        for (int detour = 0; detour < detours; detour++) {
            edits.add(new JsonPatch.Edit(Action.INSERT, "$[0]", SEVEN));
            edits.add(new JsonPatch.Edit(Action.REMOVE, "$[0]", null));
        }

        downstream.patch(new JsonPatch(edits));
        assertThat(downstream.texts()).containsExactly("[1, 7, 2]", "[3, 7]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            NULL          | REPLACE | $.a
            '{"b": 1}'    | REPLACE | $.a
            '[1]'         | REMOVE  | $[1]
            '{"a": 1}'    | INSERT  | $.a
            '{"a": 1}'    | INSERT  | $.a[0]
            '{}'          | INSERT  | $.a.b
            """)
    void anEditThatDoesNotFitFailsTheStatement(String document, Action action, String path) {
        downstream.execute("INSERT INTO t (j) VALUES (" + document + ")");
        JsonPatch patch =
                new JsonPatch(List.of(new JsonPatch.Edit(action, path, action == Action.REMOVE ? null : SEVEN)));

        assertThatThrownBy(() -> downstream.patch(patch)).hasMessageContaining("not the one that the upstream edited");
    }

    /** Alone, in an array, and beside a value that forces the whole to be an expression. */
    private void insertInEveryPlace(List<String> values) {
        upstream.execute(values.stream()
                .map(
                        "(JSON_EXTRACT(JSON_ARRAY(%1$s), '$[0]')), (JSON_ARRAY(%1$s)), (JSON_OBJECT('v', %1$s, 'w', x'01'))"
                                ::formatted)
                .collect(joining(",", "INSERT INTO t (j) VALUES ", "")));
    }

    private void assertRebuiltByteForByte() {
        List<Value> originals = upstream.logged();
        assertThat(originals).isNotEmpty();
        downstream.insert(originals);
        List<Value> rebuilt = downstream.logged();
        assertThat(rebuilt).hasSameSizeAs(originals);
        for (int index = 0; index < originals.size(); index++) {
            assertThat(rebuilt.get(index)).isEqualTo(originals.get(index));
        }
    }

    private static Value.Json json(String hex) {
        return new Value.Json(new Value.Bytes(HexFormat.of().parseHex(hex)));
    }
}
