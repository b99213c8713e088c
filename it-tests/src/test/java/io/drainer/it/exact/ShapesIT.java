package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.drainer.app.WiredNode;
import io.drainer.checkpoint.Position;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Outcome;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The binlog has no names here, and every pair of columns is of one type, so that no row shows a value to be misplaced. */
@Timeout(120)
class ShapesIT extends ReplicationTest {
    private static final String SHAPE = "(id INT PRIMARY KEY, net INT, tax INT, stage ENUM('new', 'paid'))";
    private static final String SWAPPED = "(id INT PRIMARY KEY, tax INT, net INT, stage ENUM('new', 'paid'))";
    private static final String SWAP = "MODIFY tax INT AFTER id";
    private static final String RELABEL = "MODIFY stage ENUM('paid', 'new')";

    @BeforeEach
    void createDatabaseDownstream() {
        downstream.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4");
        drainer.startFromNow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD INDEX (net)", "ADD note INT AFTER net", "MODIFY net BIGINT"})
    void ddlOnOtherThingsExcusesNoOtherOrder(String pending) {
        write("CREATE TABLE t " + SHAPE);
        tamper("CREATE TABLE t " + SWAPPED);
        drainer.startFromNow();
        write(row("t", 1), "ALTER TABLE t " + pending);

        assertThat(tablesVerdict().level()).isEqualTo(Verdict.Level.FAIL);
        assertThat(WiredNode.refusal(drainer).problem()).contains("net is its column 3");
    }

    @Test
    void ddlOnTheVeryColumnsAccountsForTheDifference() {
        onBothSides("CREATE TABLE t " + SHAPE);
        drainer.startFromNow();
        write(row("t", 1), "ALTER TABLE t " + SWAP, row("t", 2), "ALTER TABLE t " + RELABEL, row("t", 3));
        write("RENAME TABLE t TO u", "CREATE TABLE t LIKE u", row("t", 4), row("u", 5));

        WiredNode.catchUp(drainer);

        assertEqualSides();
    }

    @Test
    void whatDdlHasExcusedIsComparedOnceThatHasRun() {
        write("CREATE TABLE t " + SHAPE);
        tamper("CREATE TABLE t " + SWAPPED);
        drainer.startFromNow();
        write("CREATE TABLE _t_gho LIKE t", "RENAME TABLE t TO _t_del, _t_gho TO t", row("t", 1));

        assertThat(stop(WiredNode.run(drainer)).problem()).contains("net is its column 3");
        assertRows("t");
    }

    @Test
    void anAlterThatIsSkippedExcusesOnlyTheRowsBeforeIt() {
        onBothSides("CREATE TABLE t " + SHAPE);
        WiredNode.catchUp(drainer.startFromNow());
        write(row("t", 1), "ALTER TABLE t " + SWAP);
        String alter = upstream.gtidExecuted().replaceFirst(":.*-", ":");
        write(row("t", 2));
        WiredNode.with(drainer, node -> new CheckpointEditor(node).skip(Position.parse(alter)));

        assertThat(stop(WiredNode.run(drainer)).problem()).contains(database + ".t");
        assertThat(downstreamColumn("id", "t")).doesNotContain("2");
    }

    @Test
    void membersThatTheCatalogPrintsAlikeAreToldApart() {
        write("CREATE TABLE t (id INT PRIMARY KEY, mood ENUM('😀', '😢') COLLATE utf8mb4_bin)");
        tamper("CREATE TABLE t (id INT PRIMARY KEY, mood ENUM('😢', '😀') COLLATE utf8mb4_bin)");
        drainer.startFromNow();

        assertThat(tablesVerdict().message()).contains("its column mood is enum('😢','😀')");
    }

    @Test
    void checkSeesWhatACopyWouldKeepOrMerge() {
        write("CREATE TABLE t " + SHAPE, "CREATE TABLE s_1 " + SHAPE, "CREATE TABLE s_2 " + SWAPPED);
        tamper("CREATE TABLE t " + SWAPPED);
        merge();
        drainer.startAt("snapshot");

        assertThat(tablesVerdict().message())
                .contains(database + ".t does not fit", "would be made like %s.s_1".formatted(database));
    }

    @ParameterizedTest
    @ValueSource(strings = {SWAP, RELABEL, "RENAME COLUMN net TO tax, RENAME COLUMN tax TO net"})
    void anAlterThatIsLeftOutStopsTheRowsAfterItUntilItIsMadeByHand(String change) {
        startByHand();
        try (WiredNode.Running node = WiredNode.start(drainer)) {
            write(row("t", 1));
            awaitApplied();
            write("ALTER TABLE t " + change, row("t", 2));

            assertThat(stop(node.outcome().join()).problem()).contains("does not fit");
        }
        assertRows("t", 1);

        tamper("ALTER TABLE t " + change);
        WiredNode.catchUp(drainer);
        assertRows("t", 1, 2);
    }

    @Test
    void changesThatAreMadeByHandInTimeAreFollowed() {
        startByHand();
        try (WiredNode.Running unused = WiredNode.start(drainer)) {
            write(row("t", 1));
            awaitApplied();
            onBothSides("ALTER TABLE t " + SWAP, "CREATE TABLE u " + SHAPE);
            write(row("t", 2), row("u", 3));
            awaitApplied();
            onBothSides("CREATE TABLE v " + SHAPE, "RENAME TABLE t TO old, v TO t");
            write(row("t", 4));
            awaitApplied();
        }
        assertEqualSides();
    }

    @Test
    void aTableThatWasAlteredByHandTooEarlyTakesNoOlderRows() {
        startByHand();
        write(row("t", 1), "ALTER TABLE t " + SWAP, row("t", 2));
        tamper("ALTER TABLE t " + SWAP);

        assertThat(stop(WiredNode.run(drainer)).problem()).contains("is already as", SWAP);
        assertRows("t");

        // The remedy: the definition of each position in turn.
        tamper("ALTER TABLE t MODIFY net INT AFTER id");
        assertThat(stop(WiredNode.run(drainer)).problem()).contains("does not fit");
        tamper("ALTER TABLE t " + SWAP);
        WiredNode.catchUp(drainer);
        assertRows("t", 1, 2);
    }

    @Test
    void withoutAProofTheOperatorsWordOrACopyLetsRowsIn() {
        startByHand();
        onBothSides("CREATE TABLE u " + SHAPE);
        for (String table : List.of("t", "u")) {
            write("ALTER TABLE %s %s".formatted(table, SWAP), row(table, 1));
            write("ALTER TABLE %s MODIFY net INT AFTER id".formatted(table));
        }
        assertThat(stop(WiredNode.run(drainer)).problem()).contains("has changed %s.t again".formatted(database));

        assertThat(drainer.run("recopy", database + ".t").expectExit(1).stderr())
                .contains("has changed %s.u again".formatted(database));
        assertRows("t", 1);

        tamper("ALTER TABLE u " + SWAP);
        WiredNode.catchUp(drainer.set("ignore-checks", List.of("tables")));
        assertRows("u", 1);
    }

    @Test
    void aDoubtOutlivesTheProcessAndTheUpstream() {
        startByHand();
        try (TcpProxy proxy = TcpProxy.to(upstream)) {
            drainer.upstreamVia(proxy);
            write("ALTER TABLE t " + SWAP, row("t", 1));
            assertThat(stop(WiredNode.run(drainer)).problem()).contains("does not fit");
        }

        assertThat(drainer.run("recover").expectExit(1).stderr()).contains("may have them in another order");
        assertRows("t");
    }

    @Test
    void aDownstreamThatIsAlteredBehindTheNodesBackIsNoticed() {
        write("CREATE TABLE t " + SHAPE);
        try (WiredNode.Running node = WiredNode.start(drainer)) {
            awaitApplied();
            tamper("ALTER TABLE t " + SWAP);
            write("ALTER TABLE t ADD note INT", row("t", 1));

            assertThat(stop(node.outcome().join()).problem()).contains("net is its column 3");
        }
        assertRows("t");
    }

    @Test
    void aConditionalCreateProvesNothingOfATableThatWasThere() {
        tamper("CREATE TABLE t " + SWAPPED);
        try (WiredNode.Running node = WiredNode.start(drainer)) {
            write("CREATE TABLE other (id INT PRIMARY KEY)");
            awaitApplied();
            write("CREATE TABLE IF NOT EXISTS t " + SHAPE, row("t", 1));

            assertThat(stop(node.outcome().join()).problem()).contains("net is its column 3");
        }
        assertRows("t");
    }

    @Test
    void shardsOfOneShapeMayComeAndGoBehindTheNodesPosition() {
        merge();
        write("CREATE TABLE s_1 " + SHAPE, row("s_1", 1), "CREATE TABLE s_2 LIKE s_1", row("s_2", 2));
        write("CREATE TABLE s_3 " + SHAPE, row("s_3", 3), "DROP TABLE s_3");
        write("ALTER TABLE s_1 MODIFY stage ENUM('new', 'paid', 'void')", row("s_1", 4), row("s_2", 5));
        write("ALTER TABLE s_2 MODIFY stage ENUM('new', 'paid', 'void')");
        write("ALTER TABLE s_1 " + SWAP, "ALTER TABLE s_2 " + SWAP, row("s_2", 6));

        WiredNode.catchUp(drainer);

        assertRows("s", 1, 2, 3, 4, 5, 6);
    }

    @Test
    void aNewShardNeedsNoProofOfTheOldOnes() {
        merge();
        write("CREATE TABLE model " + SHAPE, "CREATE TABLE s_1 LIKE model", row("s_1", 1));
        write("CREATE TABLE s_2 LIKE model", row("s_1", 2), "DROP TABLE s_1", row("s_2", 3));

        WiredNode.catchUp(drainer);

        assertRows("s", 1, 2, 3);
    }

    @Test
    void aShardOfAnotherShapeIsStoppedEvenIfItIsGoneAgain() {
        merge();
        write("CREATE TABLE s_1 " + SHAPE, row("s_1", 1));
        write("CREATE TABLE s_2 " + SWAPPED, row("s_2", 2), "DROP TABLE s_2");

        assertThat(stop(WiredNode.run(drainer)).problem()).contains("s_2");
        assertRows("s", 1);
    }

    @Test
    void anAlterOfOneShardStopsTheRowsOfTheOthers() {
        merge();
        write("CREATE TABLE s_1 " + SHAPE, "CREATE TABLE s_2 " + SHAPE, row("s_2", 1));
        write("ALTER TABLE s_1 " + RELABEL, row("s_2", 2), "ALTER TABLE s_2 " + RELABEL);

        assertThat(stop(WiredNode.run(drainer)).problem()).contains("s_2");
        assertRows("s", 1);

        // The event filter may have kept rows, which only the user can give up.
        tamper("TRUNCATE s");
        drainer.run("recopy", database + ".s").expectExit(0);
        assertRows("s", 1, 2);
    }

    private void startByHand() {
        onBothSides("CREATE TABLE t " + SHAPE);
        drainer.startFromNow().set("syncer.sync-ddl", false);
    }

    private void merge() {
        drainer.append("""
                [[syncer.table-migrate-rule]]
                source = { schema = "%s", table = "s_*" }
                target = { table = "s" }
                binlog-filter-rule = ["rotated"]
                [syncer.binlog-filter-rule.rotated]
                ignore-event = ["drop table"]
                """.formatted(database));
    }

    private void onBothSides(String... statements) {
        tamper(statements);
        write(statements);
    }

    private static String row(String table, int id) {
        return "INSERT INTO %s (id, net, tax, stage) VALUES (%d, 100, 7, 'paid')".formatted(table, id);
    }

    /** Only the last row is read whole, since the columns of earlier ones may have traded names. */
    private void assertRows(String table, Integer... ids) {
        assertThat(downstreamColumn("id", table)).map(Integer::valueOf).containsExactly(ids);
        if (ids.length > 0) {
            assertThat(downstreamColumn("CONCAT_WS(' ', id, net, tax, stage)", table))
                    .endsWith(ids[ids.length - 1] + " 100 7 paid");
        }
    }

    private void awaitApplied() {
        Position head = Position.parse(upstream.gtidExecuted());
        await().atMost(Duration.ofMinutes(1))
                .until(() -> storedPosition()
                        .filter(position -> position.covers(head))
                        .isPresent());
    }

    private Verdict tablesVerdict() {
        return WiredNode.check(drainer).verdicts().get(CheckName.TABLES);
    }

    private static DrainerException stop(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Stopped.class);
        DrainerException reason = ((Outcome.Stopped) outcome).reason();
        assertThat(reason.code()).isEqualTo(ErrorCode.TABLE_MISMATCH);
        return reason;
    }
}
