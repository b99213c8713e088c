package io.drainer.mysql.sink.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.base.Splitter;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.DeclaredKeys;
import io.drainer.mysql.server.catalog.Expressions;
import io.drainer.mysql.sink.plan.Exposure;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.Uncommitted;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The two parts of a script that runs beside others. A rollback does not undo a SET, so each part has to leave the
 * session's switches as it found them, and set for itself the variables that it reads.
 */
class ScriptTest {
    private static final String FOREIGN_KEYS_ON = "SET foreign_key_checks=1";
    private static final String FOREIGN_KEYS_OFF = "SET foreign_key_checks=0";
    private static final String CHECKS_ON = "SET check_constraint_checks=1";
    private static final String CHECKS_OFF = "SET check_constraint_checks=0";

    private static final RowDialect DIALECT = new RowDialect(Flavour.of("10.11.6-MariaDB"), 64 << 20, false);
    private static final ForeignKey CASCADE = new ForeignKey(
            new TableName("shop", "children"),
            "owner",
            new TableName("shop", "parents"),
            Map.of("id", "id"),
            ForeignKey.Action.CASCADE,
            ForeignKey.Action.NONE);

    private static final Target ITEMS = table("items");
    private static final Target PARENTS = table("parents");
    private static final Target CHILDREN = table("children");
    private static final Target RATIOS = table(
            "ratios", new Expressions.Index("third", false, true, List.of(new Expressions.Part(null, "`id` / 3"))));

    private record Change(Target table, RowChange change) {}

    @Test
    void noPacketHoldsStatementsOfBothParts() {
        Script script =
                beside(delete(ITEMS, 1), insert(ITEMS, 1), insert(ITEMS, 2), delete(ITEMS, 3), insert(CHILDREN, 4));

        assertThat(script.toString().lines()).hasSize(3);
        assertThat(ahead(script)).containsExactly("INSERT items 2", "DELETE items 3", "INSERT children 4");
        assertThat(inTurn(script)).containsExactly("INSERT items 1");
        assertThat(script.shareAhead()).isEqualTo(0.75);
    }

    @Test
    void eitherPartMayBeEmpty() {
        Script free = beside(delete(ITEMS, 1), insert(ITEMS, 2));
        Script bound = beside(delete(ITEMS, 1), insert(ITEMS, 1));

        assertThat(ahead(free)).containsExactly("INSERT items 2");
        assertThat(inTurn(free)).isEmpty();
        assertThat(free.shareAhead()).isOne();
        assertThat(ahead(bound)).isEmpty();
        assertThat(inTurn(bound)).containsExactly("INSERT items 1");
        assertThat(bound.shareAhead()).isZero();
    }

    @Test
    void aCascadeSwitchesForeignKeysOnAndOffWithinItsPart() {
        Script first = beside(delete(ITEMS, 1), insert(ITEMS, 1), delete(PARENTS, 2));
        Script second = beside(insert(CHILDREN, 1), delete(PARENTS, 1), insert(ITEMS, 2));

        assertThat(ahead(first)).containsExactly(FOREIGN_KEYS_ON, "DELETE parents 2", FOREIGN_KEYS_OFF);
        assertThat(inTurn(first)).containsExactly("INSERT items 1");
        assertThat(ahead(second)).containsExactly("INSERT items 2");
        assertThat(inTurn(second)).containsExactly(FOREIGN_KEYS_ON, "DELETE parents 1", FOREIGN_KEYS_OFF);
    }

    /** The count of the statement then fails, and the batch goes on to name the missing row. */
    @Test
    void twoCascadingDeletesOfOneRowAreBothWritten() {
        Script script = beside(insert(ITEMS, 1), delete(PARENTS, 2), delete(PARENTS, 2));

        assertThat(script.toString()).contains("(`id`)IN((2),(2))");
    }

    @Test
    void eachPartSwitchesChecksOffAndOnAgain() {
        Script script = new Script(DIALECT, false, null);
        script.switchChecks(false);
        write(script, delete(ITEMS, 1), insert(ITEMS, 1), insert(ITEMS, 2));
        script.switchChecks(true);

        assertThat(ahead(script)).containsExactly(CHECKS_OFF, "INSERT items 2", CHECKS_ON);
        assertThat(inTurn(script)).containsExactly(CHECKS_OFF, "INSERT items 1", CHECKS_ON);
    }

    @Test
    void theUsualSettingsComeBeforeTheFirstRowThatNeedsThemAndStay() {
        Script both = beside(delete(RATIOS, 1), insert(RATIOS, 1), insert(RATIOS, 2));
        Script late = beside(delete(RATIOS, 1), insert(RATIOS, 1), insert(ITEMS, 2));

        assertThat(ahead(both)).containsExactly("SET usual", "INSERT ratios 2");
        assertThat(inTurn(both)).containsExactly("INSERT ratios 1");
        assertThat(ahead(late)).containsExactly("INSERT items 2");
        assertThat(inTurn(late)).containsExactly("SET usual", "INSERT ratios 1");
    }

    @Test
    void aValueThatBothPartsWriteIsStagedAfreshAndFreedInEach() {
        Value large = new Value.Bytes("x".repeat(300_000).getBytes(UTF_8));
        Script script = beside(delete(ITEMS, 1), insert(ITEMS, 1, large), insert(ITEMS, 2, large));

        String staged = "SET @value0=CONCAT(_binary'x')";
        assertThat(ahead(script)).containsExactly(staged, "INSERT items 2", "SET @value0=NULL");
        assertThat(inTurn(script)).containsExactly(staged, "INSERT items 1", "SET @value0=NULL");
    }

    /** A script has several plans if it writes one table under two layouts. The later plan knows nothing of the earlier. */
    @Test
    void aSecondPlanDoesNotOvertakeWhatWaitsInTheFirst() {
        Script script = beside(insert(CHILDREN, 1), delete(PARENTS, 1), insert(ITEMS, 2));
        write(script, insert(CHILDREN, 1), insert(ITEMS, 3), delete(PARENTS, 4));

        assertThat(ahead(script)).containsExactly("INSERT items 2");
        assertThat(inTurn(script)).containsSubsequence("DELETE parents 1", "INSERT items 3", "DELETE parents 4");
        assertThat(script.shareAhead()).isEqualTo(0.25);
    }

    @Test
    void statementsShareAPacketUpToItsSize() {
        Script script = new Script(DIALECT, false, null);
        int bytes = 4 * script.statementBytes();
        Stream.of(bytes - 2, 1, 1, bytes + 1, 1, 1).forEach(length -> script.add(SqlText.of("x".repeat(length))));

        assertThat(script.toString().lines().map(String::length)).containsExactly(bytes, 1, bytes + 1, 3);
    }

    @Test
    void whatADriverLeavesIsSentAfterItAndNothingTwice() {
        ScriptPart part = new ScriptPart();
        part.statements.add(statement("first"));
        plan(Uncommitted.none(), insert(ITEMS, 1), insert(ITEMS, 2), insert(PARENTS, 3), insert(CHILDREN, 4))
                .groups()
                .forEach(group -> {
                    part.begin(group);
                    part.statements.add(statement(group.table().name.table()));
                });
        part.statements.add(statement("last"));
        List<Integer> written = new ArrayList<>();
        List<String> sent = new ArrayList<>();
        PiecewiseWrite.Driver driver =
                write -> Stream.of(1, 0, 3).map(write::writeUpTo).forEach(written::add);

        new PieceSender(driver, lane -> fail("nothing is read"))
                .send(
                        part,
                        some -> Packet.pack(some, 100)
                                .forEach(packet -> sent.add(packet.sql().toString())));

        assertThat(written).containsExactly(2, 2, 3);
        assertThat(sent).containsExactly("first;items", "parents", "children;last");
        assertThat(part.between(1, 3)).extracting(group -> group.steps().size()).containsExactly(1, 1);
    }

    private static Packet.Statement statement(String sql) {
        return new Packet.Statement(SqlText.of(sql), Expectation.NONE, null);
    }

    private static Script beside(Change uncommitted, Change... batch) {
        Script script = new Script(DIALECT, false, null);
        write(script, uncommitted, batch);
        return script;
    }

    /** As {@link ScriptBuilder} does, which needs a server. */
    private static void write(Script script, Change uncommitted, Change... batch) {
        Uncommitted<Target> earlier = new Uncommitted<>(List.of(plan(Uncommitted.none(), uncommitted)));
        for (Plan.StepGroup<Target> group : plan(earlier, batch).groups()) {
            script.begin(group);
            new GroupWriter(script, group.table()).write(group, WriteMode.EXACT);
        }
        script.switchForeignKeys(false);
    }

    private static Plan<Target> plan(Uncommitted<Target> earlier, Change... changes) {
        Plan<Target> plan = new Plan<>(false, new Exposure());
        for (Change each : changes) {
            plan.add(each.table, each.table.keys, List.of(each.change), true, earlier);
        }
        return plan;
    }

    private static Change insert(Target table, long id) {
        return insert(table, id, Value.NULL);
    }

    private static Change insert(Target table, long id, Value data) {
        return new Change(table, new RowChange.Insert(new Row(new Value.Signed(id), data)));
    }

    private static Change delete(Target table, long id) {
        return new Change(table, new RowChange.Delete(new Row(new Value.Signed(id), Value.NULL)));
    }

    /** It is (id INT PRIMARY KEY, data LONGBLOB). */
    private static Target table(String name, Expressions.Index... indexes) {
        TableDefinition table = new TableDefinition(
                new TableName("shop", name),
                "InnoDB",
                List.of(column("id", "int", ColumnType.INT, 0), column("data", "longblob", ColumnType.BLOB, 1L << 32)),
                List.of(new UniqueKey("PRIMARY", List.of(0), false, false)),
                0);
        TableLayout layout = new TableLayout(
                table.name(),
                List.of(
                        new Column("id", ColumnType.INT, false, 0, 0, 0),
                        new Column("data", ColumnType.BLOB, false, 1L << 32, 0, Column.BINARY_COLLATION)));
        return new Target(
                layout,
                table,
                new ColumnMatcher(table, Map.of(), DIALECT.flavour(), false, text -> false).match(layout),
                new ForeignKeyGraph(new DeclaredKeys(List.of(CASCADE), List.of())),
                CascadeFlaws.NONE,
                new Expressions(table, Map.of(), List.of(indexes), false, false),
                new UsualSettings(Optional.empty(), DIALECT, Map.of()));
    }

    private static ColumnDefinition column(String name, String declaration, ColumnType type, long size) {
        boolean nullable = type == ColumnType.BLOB;
        return new ColumnDefinition(
                name, declaration, type, false, size, 0, null, null, nullable, false, false, false, false);
    }

    private static List<String> ahead(Script script) {
        return part(script, 0);
    }

    private static List<String> inTurn(Script script) {
        return part(script, 1);
    }

    /** Its statements in short, where one on a row is its verb, table and id. */
    private static List<String> part(Script script, int index) {
        String text =
                Splitter.on("-- in turn").splitToList(script + "-- in turn").get(index);
        return Splitter.onPattern("[;\n]")
                .omitEmptyStrings()
                .splitToStream(text)
                .map(sql -> sql.replaceFirst("^(INSERT|DELETE) .*?`shop`\\.`(\\w+)`\\D*(\\d+).*", "$1 $2 $3")
                        .replaceFirst("^SET .*div_precision_increment.*", "SET usual")
                        .replaceFirst("'x+'", "'x'"))
                .toList();
    }
}
