package io.drainer.mysql.sink.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class PlanTest {
    private static final TableKeys PLAIN = new TableKeys(
            new TableKeys.Key(List.of(0), Comparison.EXACT),
            List.of(),
            OptionalInt.empty(),
            List.of(),
            links(false, false));

    @Property(tries = 3000, seed = "1")
    void aReducedBatchHasTheEffectOfItsChangesInAnyOrderWithinALevel(@ForAll Random random) {
        boolean linked = random.nextInt(3) == 0;
        List<TableKeys> keys = List.of(anyKeys(random, linked, linked), anyKeys(random, linked, false));
        LinkedTables upstream = new LinkedTables(keys);
        for (int count = 0; count < 12; count++) {
            change(random, keys, upstream, new Plan<>(false, new Exposure()));
        }
        LinkedTables downstream = upstream.copy();
        Plan<Integer> plan = new Plan<>(false, new Exposure());
        for (int count = random.nextInt(80); count > 0; count--) {
            change(random, keys, upstream, plan);
        }

        record Placed(int table, WriteStep step) {}
        List<Placed> steps = new ArrayList<>();
        plan.groups().forEach(group -> group.steps().forEach(step -> steps.add(new Placed(group.table(), step))));
        Comparator<Placed> byLevel = Comparator.comparingInt(placed -> placed.step().level);
        assertThat(steps).isSortedAccordingTo(byLevel);
        Collections.shuffle(steps, random);
        steps.sort(byLevel.thenComparing(placed -> placed.step().kind != WriteStep.Kind.PRESENT));

        for (Placed placed : steps) {
            WriteStep step = placed.step();
            assertThat(downstream.apply(placed.table(), step.kind, step.before(), step.after(), step.cascades))
                    .as("%s of %s to %s under %s", step.kind, step.before(), step.after(), keys)
                    .isTrue();
        }
        for (int table : List.of(LinkedTables.PARENT, LinkedTables.CHILD)) {
            assertThat(downstream.rows(table)).containsExactlyInAnyOrderElementsOf(upstream.rows(table));
        }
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

    private static TableKeys anyKeys(Random random, boolean linked, boolean parent) {
        TableKeys.Key identity = parent || random.nextInt(5) > 0
                ? new TableKeys.Key(List.of(0), random.nextInt(3) == 0 ? Comparison.LOOSE : Comparison.EXACT)
                : null;
        List<TableKeys.Key> others = Stream.of(
                        new TableKeys.Key(List.of(1), Comparison.EXACT),
                        new TableKeys.Key(List.of(1), Comparison.LOOSE),
                        new TableKeys.Key(List.of(1, 3), Comparison.EXACT),
                        new TableKeys.Key(List.of(), Comparison.OPAQUE))
                .filter(key -> random.nextInt(5) == 0)
                .toList();
        return new TableKeys(identity, others, OptionalInt.empty(), List.of(), links(linked, parent));
    }

    private static TableKeys.Links links(boolean linked, boolean parent) {
        TableName child = new TableName("shop", "child");
        return parent
                ? new TableKeys.Links(new TableName("shop", "parent"), true, true, List.of(0), Set.of(child))
                : new TableKeys.Links(child, linked, false, List.of(), Set.of());
    }

    /** Tries one change upstream. If it succeeds, the plan gets it, in full or as a minimal image. */
    private static void change(Random random, List<TableKeys> keys, LinkedTables upstream, Plan<Integer> plan) {
        int table = random.nextInt(2);
        List<Row> rows = upstream.rows(table);
        WriteStep.Kind kind = rows.isEmpty()
                ? WriteStep.Kind.INSERT
                : List.of(WriteStep.Kind.INSERT, WriteStep.Kind.UPDATE, WriteStep.Kind.UPDATE, WriteStep.Kind.DELETE)
                        .get(random.nextInt(4));
        Value[] values = new Value[LinkedTables.COLUMNS];
        Arrays.setAll(
                values,
                column -> kind == WriteStep.Kind.UPDATE && random.nextInt(3) > 0
                        ? Value.ABSENT
                        : column > 0 && random.nextInt(6) == 0
                                ? Value.NULL
                                : new Value.Signed(random.nextInt(2 * LinkedTables.LOOSE)));
        Row written = new Row(values);
        Row old = kind == WriteStep.Kind.INSERT ? written : rows.get(random.nextInt(rows.size()));
        boolean foreignKeyChecks = random.nextInt(5) > 0;
        if (!upstream.apply(table, kind, old, written, foreignKeyChecks)) {
            return;
        }
        boolean minimal = keys.get(table).identity() != null && random.nextInt(4) == 0;
        Row before = minimal ? new Row(old.get(0), Value.ABSENT, Value.ABSENT, Value.ABSENT) : old;
        RowChange change = kind == WriteStep.Kind.INSERT
                ? new RowChange.Insert(written)
                : kind == WriteStep.Kind.DELETE
                        ? new RowChange.Delete(before)
                        : new RowChange.Update(before, minimal ? written : WriteStep.overlay(old, written));
        plan.add(table, keys.get(table), List.of(change), foreignKeyChecks, Uncommitted.none());
    }
}
