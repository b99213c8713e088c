package io.drainer.mysql.sink.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class PlanTest {
    private static final TableKeys PLAIN = new TableKeys(
            new TableKeys.Key(List.of(0), Comparison.EXACT),
            List.of(),
            OptionalInt.empty(),
            List.of(),
            RandomUpstream.links(LinkedTables.CHILD, false));

    @Property(tries = 3000, seed = "1")
    void aReducedBatchHasTheEffectOfItsChangesInAnyOrderWithinALevel(@ForAll Random random) {
        RandomUpstream upstream = new RandomUpstream(random);
        LinkedTables downstream = upstream.tables.copy();
        PlannedBatch batch = new PlannedBatch(random, upstream, random.nextInt(80), List.of());

        batch.ahead.forEach(step -> step.applyTo(downstream));

        assertThat(batch.inTurn).isEmpty();
        downstream.assertSameAs(batch.expected);
    }

    @Property(tries = 3000, seed = "1")
    void batchesOnLanesHaveTheEffectOfTheirChangesHoweverTheyInterleave(@ForAll Random random) {
        RandomUpstream upstream = new RandomUpstream(random);
        RandomLanes lanes = new RandomLanes(random, upstream.tables.copy());
        int mostStatements = 2 << random.nextInt(4);
        for (int count = 0; count < 8; count++) {
            lanes.runUntilAtMost(random.nextInt(6));
            lanes.launch(new PlannedBatch(random, upstream, 1 + random.nextInt(mostStatements), lanes.uncommitted()));
        }
        lanes.runUntilAtMost(0);
    }

    @Example
    void theWholeHistoryOfAnIndependentRowIsOneStep() {
        Plan<String> plan = new Plan<>(false, new Exposure());
        plan.add(
                "t",
                PLAIN,
                List.of(
                        new RowChange.Update(row(1, 0), row(1, 1)),
                        new RowChange.Update(row(2, 0), row(2, 1)),
                        new RowChange.Delete(row(1, 1)),
                        new RowChange.Insert(row(1, 2))),
                true,
                Uncommitted.none());

        assertThat(plan.groups()).singleElement().satisfies(group -> {
            assertThat(group.kind()).isEqualTo(WriteStep.Kind.UPDATE);
            assertThat(group.steps()).extracting(WriteStep::after).containsExactly(row(1, 2), row(2, 1));
        });
    }

    private static Row row(long id, long value) {
        return new Row(new Value.Signed(id), new Value.Signed(value));
    }
}
