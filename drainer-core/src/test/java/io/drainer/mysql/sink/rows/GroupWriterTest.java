package io.drainer.mysql.sink.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.json.SelectedJson;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.catalog.DeclaredKeys;
import io.drainer.mysql.server.catalog.Expressions;
import io.drainer.mysql.sink.plan.Exposure;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.Uncommitted;
import io.drainer.spi.WriteMode;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The SQL for servers that the build does not have: TiDB, and a MySQL with VECTOR. */
class GroupWriterTest {
    private static final Flavour TIDB = Flavour.of("8.0.11-TiDB-v8.5.3");
    private static final Flavour MYSQL = Flavour.of("9.6.0");
    private static final TableName NAME = new TableName("d", "t");
    private static final Map<Integer, String> CHARSETS = Map.of(8, "latin1", 28, "gbk", 46, "utf8mb4", 248, "gb18030");
    private static final Value ONE = new Value.Signed(1);
    private static final Value VECTOR = bytes("0000803f000020c0");

    /** The second column of a table, after an INT. */
    private record Pair(Column logged, ColumnDefinition defined) {}

    private static Pair pair(
            ColumnType type, long size, int collation, String declaration, long ownSize, @Nullable String charset) {
        return new Pair(
                new Column("c", type, false, size, 0, collation),
                new ColumnDefinition(
                        "c",
                        declaration,
                        type,
                        false,
                        ownSize,
                        0,
                        charset,
                        charset == null ? null : charset + "_bin",
                        true,
                        false,
                        false,
                        false,
                        false));
    }

    private static Pair plain(ColumnType type, String declaration) {
        return pair(type, 0, 0, declaration, 0, null);
    }

    @Test
    void aKeylessRowIsFoundByTheBytesOfItsVector() {
        Pair vector = pair(ColumnType.BLOB, 0, Column.BINARY_COLLATION, "vector(2)", 8, null);
        assertThat(sql(MYSQL, vector, false, update(VECTOR, Value.NULL)))
                .contains(" AND CAST(`c` AS BINARY)<=>_binary'")
                .doesNotContain("`c`<=>");
        assertThat(sql(MYSQL, vector, false, new RowChange.Delete(new Row(ONE, Value.NULL))))
                .contains("CAST(`c` AS BINARY)<=>NULL");
    }

    @Test
    void tidbTakesAVectorAsText() {
        Pair vector = pair(ColumnType.BLOB, 8, Column.BINARY_COLLATION, "vector(2)", 0, null);
        assertThat(sql(TIDB, vector, false, update(VECTOR, VECTOR))).contains("`c`<=>_utf8mb4'[1.0,-2.5]'");
    }

    @Test
    void onlyValuesThatNoCastChangesAreSetOnTheFastPath() {
        Value text = bytes("61");
        RowChange ofText = update(Value.NULL, text);
        RowChange ofNumber = update(Value.NULL, new Value.Unsigned(3));
        RowChange ofDecimal = update(Value.NULL, new Value.Decimal("1"));
        String fast = " WHERE `id`=1";
        String slow = " WHERE `id`<=>1";

        assertThat(sql(TIDB, pair(ColumnType.VARCHAR, 9, 8, "varchar(9)", 9, "latin1"), true, ofText))
                .endsWith(fast);
        assertThat(sql(TIDB, pair(ColumnType.VARCHAR, 36, 46, "varchar(9)", 18, "gbk"), true, ofText))
                .endsWith(fast);
        assertThat(sql(TIDB, pair(ColumnType.VARCHAR, 9, 8, "varchar(8)", 32, "utf8mb4"), true, ofText))
                .endsWith(slow);
        assertThat(sql(TIDB, pair(ColumnType.BLOB, 65535, 46, "text", 65535, "utf8mb4"), true, ofText))
                .endsWith(fast);
        assertThat(sql(TIDB, pair(ColumnType.BLOB, 65535, 8, "text", 65535, "latin1"), true, ofText))
                .endsWith(slow);
        assertThat(sql(TIDB, pair(ColumnType.DECIMAL, 9, 0, "decimal(9,0)", 9, null), true, ofDecimal))
                .endsWith(fast);
        assertThat(sql(TIDB, pair(ColumnType.DECIMAL, 9, 0, "decimal(8,0)", 8, null), true, ofDecimal))
                .endsWith(slow);
        assertThat(sql(TIDB, plain(ColumnType.SET, "set('1','2','3')"), true, ofNumber))
                .endsWith(slow);
        assertThat(sql(TIDB, plain(ColumnType.ENUM, "enum('3','2','1')"), true, ofNumber))
                .endsWith(slow);
        assertThat(sql(MYSQL, pair(ColumnType.VARCHAR, 9, 8, "varchar(9)", 9, "latin1"), true, ofText))
                .endsWith(slow);
    }

    @Test
    void aValueSentAheadIsAPacketOfItsOwnOnTidbAlone() {
        Pair text = pair(ColumnType.BLOB, 1 << 24, 46, "longtext", 1L << 32, "utf8mb4");
        RowChange large = update(Value.NULL, new Value.Bytes("x".repeat(300_000).getBytes(UTF_8)));
        assertThat(sql(TIDB, text, true, large).lines())
                .hasSize(3)
                .contains("UPDATE `d`.`t` SET `c`=CONVERT(@value0 USING utf8mb4) WHERE `id`<=>1");
        assertThat(sql(MYSQL, text, true, large).lines()).hasSize(1);
        assertThatThrownBy(() -> sql(TIDB, text, true, update(Value.NULL, bytes("ff".repeat(300_000)))))
                .hasMessageContaining("not UTF-8");
    }

    @Test
    void theLatin1OfATidbUpstreamKeepsItsBytesOnlyInTidb() {
        Pair latin1 = pair(ColumnType.VARCHAR, 36, Column.TIDB_LATIN1_COLLATION, "varchar(9)", 9, "latin1");
        Pair widened = pair(ColumnType.VARCHAR, 36, Column.TIDB_LATIN1_COLLATION, "varchar(9)", 36, "utf8mb4");
        assertThat(sent(TIDB, latin1, "e9")).isEqualTo("latin1 e9");
        assertThat(sent(TIDB, latin1, "c3a9")).isEqualTo("latin1 c3a9");
        assertThat(sent(TIDB, widened, "e9")).isEqualTo("utf8mb4 c3a9");
        assertThat(sent(MYSQL, latin1, "80e981")).isEqualTo("utf8mb4 e282acc3a9c281");
        assertThat(sent(MYSQL, latin1, "c3a9")).isEqualTo("utf8mb4 c3a9");
    }

    private static String sent(Flavour flavour, Pair pair, String hex) {
        String source = CHARSETS.getOrDefault(pair.logged().collation(), "utf8mb4");
        StringForm form =
                StringForm.of(pair.logged(), source, pair.defined(), flavour).orElseThrow();
        return form.charset() + " "
                + HexFormat.of().formatHex(form.recode(HexFormat.of().parseHex(hex)));
    }

    @Test
    void textThatCannotBeRecodedIsRefused() {
        Pair unknown = pair(ColumnType.VARCHAR, 36, 248, "varchar(9)", 36, "gb18030");
        assertThatThrownBy(() -> sql(TIDB, unknown, true, update(ONE, ONE)))
                .hasMessageContaining("cannot be recoded for TiDB");
    }

    @Test
    void aKeylessMatchAvoidsWhatTidbRounds() {
        RowChange minusZero = new RowChange.Delete(new Row(ONE, new Value.Real(-0.0)));
        assertThat(sql(TIDB, plain(ColumnType.DOUBLE, "double"), false, minusZero))
                .doesNotContain("ATAN2");
        assertThat(sql(MYSQL, plain(ColumnType.DOUBLE, "double"), false, minusZero))
                .contains("ATAN2");

        String members =
                IntStream.range(0, 54).mapToObj(number -> "'m" + number + "'").collect(joining(","));
        assertThat(sql(
                        TIDB,
                        plain(ColumnType.SET, "set(" + members + ")"),
                        false,
                        new RowChange.Delete(new Row(ONE, new Value.Unsigned(5)))))
                .contains("`c`<=>MAKE_SET(5," + members + ")");
    }

    @Test
    void aJsonUpdateThatTidbWouldNotNoticeIsForestalled() {
        Pair json = plain(ColumnType.JSON, "json");
        Value three = document("3");
        String wraps = "UPDATE `d`.`t` SET `c`=JSON_ARRAY(`c`) WHERE `id`<=>1 AND `c`<=>CAST(_utf8mb4'3' AS JSON)"
                + " AND (CAST(`c` AS BINARY)<>CAST(CAST(_utf8mb4'3' AS JSON) AS BINARY));UPDATE";

        assertThat(sql(TIDB, json, true, update(document("2.9999999999999996"), three)))
                .startsWith(wraps);
        assertThat(sql(TIDB, json, true, update(Value.ABSENT, three))).startsWith(wraps);
        assertThat(sql(TIDB, json, true, update(document("2.9"), three))).doesNotContain("JSON_ARRAY(`c`)");
        assertThat(sql(MYSQL, json, true, update(document("2.9999999999999996"), three)))
                .doesNotContain("JSON_ARRAY(`c`)");
    }

    private static Value document(String text) {
        return SelectedJson.document(text.getBytes(UTF_8), "root=,end=".getBytes(UTF_8));
    }

    private static Value bytes(String hex) {
        return new Value.Bytes(HexFormat.of().parseHex(hex));
    }

    private static RowChange update(Value before, Value after) {
        return new RowChange.Update(new Row(ONE, before), new Row(ONE, after));
    }

    private static String sql(Flavour flavour, Pair second, boolean keyed, RowChange change) {
        ColumnDefinition id = new ColumnDefinition(
                "id", "int", ColumnType.INT, false, 0, 0, null, null, false, false, false, false, false);
        TableDefinition table = new TableDefinition(
                NAME,
                "InnoDB",
                List.of(id, second.defined()),
                keyed ? List.of(new UniqueKey("PRIMARY", List.of(0), false, false)) : List.of(),
                0);
        TableLayout layout = new TableLayout(NAME, List.of(id.asLogged(true, CHARSETS), second.logged()));
        RowDialect dialect = new RowDialect(flavour, 64 << 20, false);
        Target target = new Target(
                layout,
                table,
                new ColumnMatcher(table, CHARSETS, flavour, false, text -> false).match(layout),
                new ForeignKeyGraph(new DeclaredKeys(List.of(), List.of())),
                CascadeFlaws.NONE,
                Expressions.none(table),
                new UsualSettings(Optional.empty(), dialect, Map.of()));
        Plan<Target> plan = new Plan<>(false, new Exposure());
        plan.add(target, target.keys, List.of(change), false, Uncommitted.none());
        Script script = new Script(dialect, false, null);
        plan.groups().forEach(group -> new GroupWriter(script, target).write(group, WriteMode.EXACT));
        return script.toString();
    }
}
