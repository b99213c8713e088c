package io.drainer.engine.verify;

import static io.drainer.engine.verify.FakeTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.drainer.checkpoint.NodeState;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The node has applied everything, so whatever is not the same differs. */
class VerifierRowsTest {
    private final FakeReplica replica = new FakeReplica(NodeState.STOPPED);

    private static Row[] numbered(int from, int to) {
        return IntStream.rangeClosed(from, to).mapToObj(id -> row(id, 0, 0)).toArray(Row[]::new);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4, 5, 30})
    void equalTablesCostOnlyChecksums(int rows) {
        replica.createOnBoth("keyed", true, numbered(1, rows));
        replica.createOnBoth("bag", false, numbered(1, rows));

        assertThat(replica.verify().values())
                .extracting(TableReport::result, TableReport::rows, TableReport::complete, TableReport::remedy)
                .hasSize(2)
                .containsOnly(tuple(TableReport.Result.EQUAL, (long) rows, true, ""));
        assertThat(replica.upstream.get("keyed").largestScan).isZero();
        assertThat(replica.dumps).isZero();
        assertThat(replica.paused).isZero();
    }

    @Test
    void missingExtraAndChangedRowsAreNamedInEveryChunk() {
        replica.createOnBoth("t", true, numbered(1, 12));
        FakeTable damaged = replica.downstream.get("t");
        damaged.apply(new RowChange.Insert(row(-5, 0, 0)));
        damaged.apply(new RowChange.Update(row(4, 0, 0), row(4, 0, 1)));
        damaged.apply(new RowChange.Update(row(5, 0, 0), new Row(new Value.Signed(5), Value.NULL, Value.NULL)));
        damaged.apply(new RowChange.Delete(row(12, 0, 0)));
        damaged.apply(new RowChange.Insert(row(99, 0, 0)));

        assertThat(replica.findings("t"))
                .containsExactlyInAnyOrder(
                        "DIFFERS",
                        "EXTRA [id=-5]",
                        "CHANGED [id=4] [b]",
                        "CHANGED [id=5] [a, b]",
                        "MISSING [id=12]",
                        "EXTRA [id=99]");
    }

    @Test
    void aChunkThatIsFarFullerDownstreamIsSplitBeforeItIsRead() {
        replica.upstream.create("t", true, row(1, 0, 0));
        FakeTable flooded = replica.downstream.create("t", true, numbered(1, 60));

        TableReport report = replica.verify().get("t");

        assertThat(report.differences()).hasSize(59);
        assertThat(report.complete()).isTrue();
        assertThat(flooded.largestScan).isBetween(1, 8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theReportEndsAfterAHundredRowsAndSaysSo(boolean keyed) {
        replica.upstream.create("t", keyed, numbered(1, 150));
        replica.downstream.create("t", keyed);

        TableReport report = replica.verify().get("t");

        assertThat(report.result()).isEqualTo(TableReport.Result.DIFFERS);
        assertThat(report.differences()).hasSize(100);
        assertThat(report.complete()).isFalse();
    }

    @Test
    void withoutAKeyCopiesAreCountedAndAChangeIsTwoRows() {
        replica.upstream.create("t", false, row(1, 1, 1), row(1, 1, 1), row(1, 1, 1), row(2, 0, 0), row(3, 0, 0));
        replica.downstream.create("t", false, row(1, 1, 1), row(2, 0, 0), row(3, 0, 9));

        assertThat(replica.findings("t"))
                .containsExactly(
                        "DIFFERS", "MISSING [id=1, a=1, b=1] x2", "MISSING [id=3, a=0, b=0]", "EXTRA [id=3, a=0, b=9]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMergedTableIsComparedWithAllItsSources(boolean keyed) {
        replica.rules.add(new FilterSettings.MigrateRule(
                new FilterSettings.TablePattern("shop", "part_*"),
                new FilterSettings.TablePattern("shop", "whole"),
                List.of()));
        replica.upstream.create("part_1", keyed, numbered(1, 10));
        replica.upstream.create("part_2", keyed, numbered(11, 30));
        FakeTable whole = replica.downstream.create("whole", keyed, numbered(1, 30));
        assertThat(replica.findings("whole")).containsExactly("EQUAL");

        whole.apply(new RowChange.Delete(row(17, 0, 0)));
        assertThat(replica.findings("whole"))
                .containsExactly("DIFFERS", keyed ? "MISSING [id=17]" : "MISSING [id=17, a=0, b=0]");

        whole.rows.clear();
        assertThat(replica.verify().get("whole").differences()).hasSize(30);
    }

    /** A failure prints its seed. */
    @Test
    void underAnyBacklogATableIsEqualJustUntilARowIsDamaged() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            FakeReplica behind = new FakeReplica(NodeState.STOPPED);
            behind.createOnBoth("t", random.nextBoolean(), numbered(1, 15));
            for (int step = 0; step < 12; step++) {
                List<Row> rows = behind.upstream.get("t").rows;
                Row old = rows.get(random.nextInt(rows.size()));
                Row fresh = row(100 + step, 0, 0);
                behind.write(
                        "t",
                        switch (random.nextInt(4)) {
                            case 0 -> new RowChange.Insert(fresh);
                            case 1 -> new RowChange.Delete(old);
                            case 2 -> new RowChange.Update(old, fresh);
                            default ->
                                new RowChange.Update(old, new Row(old.get(0), new Value.Signed(step + 1), old.get(2)));
                        });
                if (random.nextInt(8) == 0) {
                    behind.catchUp();
                }
            }
            assertThat(behind.findings("t")).as("seed %d", seed).containsExactly("EQUAL");

            List<Row> stored = behind.downstream.get("t").rows;
            Row victim = stored.remove(random.nextInt(stored.size()));
            stored.add(new Row(victim.get(0), victim.get(1), new Value.Signed(-1)));
            assertThat(behind.findings("t"))
                    .as("seed %d", seed)
                    .startsWith("DIFFERS")
                    .hasSizeGreaterThan(1);
        }
    }
}
