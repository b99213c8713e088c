package io.drainer.engine.verify;

import static io.drainer.engine.verify.FakeTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.NodeState;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.model.table.ForeignKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The node is behind the upstream. The log tells lag from damage, or else the table is not settled. */
class VerifierLagTest {
    private final FakeReplica stopped = new FakeReplica(NodeState.STOPPED);
    private final FakeReplica running = new FakeReplica(NodeState.RUNNING);

    private static void assertUnsettled(FakeReplica replica, String table, String cause) {
        TableReport report = replica.verify().get(table);
        assertThat(report.result()).isEqualTo(TableReport.Result.UNSETTLED);
        assertThat(report.differences()).isEmpty();
        assertThat(report.doubts()).singleElement().asString().contains(cause);
        assertThat(report.remedy()).endsWith("drainer verify shop." + table);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theLogExplainsWhatAStoppedNodeHasNotApplied(boolean keyed) {
        stopped.createOnBoth("t", keyed, row(1, 0, 0), row(2, 0, 0), row(3, 0, 0));
        stopped.write("t", new RowChange.Update(row(1, 0, 0), row(1, 1, 0)));
        stopped.write("t", new RowChange.Update(row(2, 0, 0), row(20, 0, 0)));
        stopped.write("t", new RowChange.Delete(row(3, 0, 0)));
        stopped.write("t", new RowChange.Insert(row(4, 0, 0)));

        assertThat(stopped.findings("t")).containsExactly("EQUAL");
        assertThat(stopped.dumps).isOne();
        assertThat(stopped.paused).isZero();
    }

    @Test
    void theLogIsHeldOnlyWhileItFitsItsShareOfTheHeap() {
        stopped.createOnBoth("t", true, row(1, 0, 0));
        IntConsumer count = value -> stopped.write("t", new RowChange.Update(row(1, value, 0), row(1, value + 1, 0)));

        IntStream.range(0, 1700).forEach(count);
        assertThat(stopped.findings("t")).containsExactly("EQUAL");

        IntStream.range(1700, 1900).forEach(count);
        assertUnsettled(stopped, "t", "need more than 1 MiB of the heap");
    }

    @Test
    void aValueThatTheRowHasOnlyAfterTheNodesPositionIsDamage() {
        stopped.createOnBoth("t", true, row(1, 0, 0));
        stopped.write("t", new RowChange.Update(row(1, 0, 0), row(1, 1, 0)));
        stopped.write("t", new RowChange.Update(row(1, 1, 0), row(1, 2, 0)));
        stopped.downstream.create("t", true, row(1, 1, 0));

        assertThat(stopped.findings("t")).containsExactly("DIFFERS", "CHANGED [id=1] [a]");
    }

    @Test
    void aKeylessRowThatOnlyTheLogStillHasIsNamed() {
        stopped.upstream.create("t", false, row(1, 0, 0));
        stopped.downstream.create("t", false);
        stopped.write("t", new RowChange.Update(row(1, 0, 0), row(2, 0, 0)));

        assertThat(stopped.findings("t")).containsExactly("DIFFERS", "MISSING [id=1, a=0, b=0]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatOnlyOneLookSeesIsNoDifference(boolean keyed) {
        running.upstream.create("t", keyed, row(1, 0, 0));
        FakeTable late = running.downstream.create("t", keyed);
        running.duringPause = () -> late.rows.add(row(1, 0, 0));

        assertThat(running.findings("t")).containsExactly("EQUAL");
    }

    @Test
    void ddlIsAwaitedWhileTheNodeRuns() {
        running.createOnBoth("t", true, row(1, 0, 0));
        running.define(
                "ALTER TABLE t COMMENT 'x'", side -> side.get("t").options.add("COMMENT='x'"));
        running.duringPause = () -> {
            if (running.paused.toSeconds() >= 30) {
                running.catchUp();
            }
        };

        assertThat(running.findings("t")).containsExactly("EQUAL");
    }

    @Test
    void aRunningNodeThatNeverCatchesUpGetsItsTimeAndAStoppedOneNone() {
        for (FakeReplica replica : List.of(running, stopped)) {
            replica.createOnBoth("t", true, row(1, 0, 0));
            replica.define("TRUNCATE t", side -> side.get("t").rows.clear());
            assertUnsettled(replica, "t", "has not yet applied the statement at 1");
        }

        assertThat(running.paused).isBetween(FakeReplica.PATIENCE, FakeReplica.PATIENCE.plusSeconds(1));
        assertThat(stopped.paused).isLessThan(Duration.ofSeconds(1));
    }

    @Test
    void aTableThatTheNodeHasYetToCreateOrDropIsNeitherMissingNorExtra() {
        stopped.createOnBoth("dropped", true);
        stopped.define("DROP TABLE dropped", side -> side.tables.remove(FakeSide.name("dropped")));
        stopped.define("CREATE TABLE created (id INT)", side -> side.create("created", false));

        assertUnsettled(stopped, "created", "has not yet applied the statement at 2");

        assertUnsettled(stopped, "dropped", "has not yet applied the statement at 1");
    }

    @Test
    void ddlOnAnotherTableExcusesNothing() {
        stopped.upstream.create("t", true, row(1, 0, 0));
        stopped.downstream.create("t", true);
        stopped.define("TRUNCATE other", side -> {});

        assertThat(stopped.findings("t")).containsExactly("DIFFERS", "MISSING [id=1]");
    }

    @Test
    void aCascadeCouldExplainALostRowButNotAChangedValue() {
        stopped.createOnBoth("parent", true, row(1, 0, 0));
        stopped.createOnBoth("child", true, row(1, 1, 0), row(2, 2, 0));
        stopped.upstream.foreignKeys.add(new ForeignKey(
                FakeSide.name("child"),
                "up",
                FakeSide.name("parent"),
                Map.of("a", "id"),
                ForeignKey.Action.CASCADE,
                ForeignKey.Action.NONE));
        stopped.write("parent", new RowChange.Delete(row(1, 0, 0)));
        stopped.upstream.get("child").rows.remove(0);
        assertUnsettled(stopped, "child", "a foreign key");

        stopped.downstream.get("child").apply(new RowChange.Update(row(2, 2, 0), row(2, 2, 9)));
        assertThat(stopped.findings("child")).containsExactly("DIFFERS", "CHANGED [id=2] [b]");
    }

    @ParameterizedTest
    @CsvSource({"true, partial row images", "false, only parts of the rows"})
    void partialImagesHideTheOldValue(boolean keyed, String cause) {
        stopped.createOnBoth("t", keyed, row(1, 0, 0));
        stopped.write(
                "t",
                new RowChange.Update(row(1, 0, 0), row(1, 5, 0)),
                new RowChange.Update(
                        new Row(new Value.Signed(1), Value.ABSENT, Value.ABSENT),
                        new Row(Value.ABSENT, new Value.Signed(5), Value.ABSENT)));

        assertUnsettled(stopped, "t", cause);
    }

    @Test
    void aBacklogThatOutgrowsItsMemoryOrIsPurgedIsNotSettled() {
        stopped.createOnBoth("t", true);
        Row large = new Row(new Value.Signed(1), new Value.Bytes(new byte[2 << 20]), Value.NULL);
        stopped.write("t", new RowChange.Insert(row(1, 0, 0)), new RowChange.Insert(large));
        assertUnsettled(stopped, "t", "more than 1 MiB of the heap");

        stopped.purged = true;
        assertUnsettled(stopped, "t", "the log is purged");
    }

    @Test
    void aScanWithoutASnapshotProvesNothingWhileTheNodeWrites() {
        running.createOnBoth("other", true);
        running.upstream.create("t", false, row(1, 0, 0));
        FakeTable scanned = running.downstream.create("t", false);
        scanned.engine = "MyISAM";
        scanned.beforeChecksum = () -> {
            running.write("other", new RowChange.Insert(row(running.paused.toMillis(), 0, 0)));
            running.catchUp();
        };

        assertUnsettled(running, "t", "its engine has no snapshots");
    }
}
