package io.drainer.mysql.sink.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.WriteStep.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** The plan of a {@link RandomUpstream}'s next statements, with its steps in any order that it allows. */
final class PlannedBatch {
    /** One of the {@link LinkedTables}, as a stream logs it: with its columns in their order, or in reverse. */
    record LoggedTable(int table, boolean reversed) {
        private int place(int column) {
            return reversed ? LinkedTables.COLUMNS - 1 - column : column;
        }

        /** From the table's order to the stream's, or back. */
        Row turn(Row row) {
            Value[] values = new Value[row.size()];
            Arrays.setAll(values, column -> row.get(place(column)));
            return new Row(values);
        }

        RowChange turn(RowChange change) {
            if (change instanceof RowChange.Update update) {
                return new RowChange.Update(turn(update.before()), turn(update.after()));
            }
            return change instanceof RowChange.Insert insert
                    ? new RowChange.Insert(turn(insert.after()))
                    : new RowChange.Delete(turn(((RowChange.Delete) change).before()));
        }

        TableKeys turn(TableKeys keys) {
            TableKeys.Links links = keys.links();
            return new TableKeys(
                    keys.identity() == null ? null : turn(keys.identity()),
                    keys.others().stream().map(this::turn).toList(),
                    keys.counter().stream().map(this::place).findFirst(),
                    places(keys.computed()),
                    new TableKeys.Links(
                            links.table(),
                            links.linked(),
                            links.cascadesOnDelete(),
                            places(links.cascadesOnUpdate()),
                            links.reached()));
        }

        private TableKeys.Key turn(TableKeys.Key key) {
            return new TableKeys.Key(places(key.columns()), key.comparison());
        }

        private List<Integer> places(List<Integer> columns) {
            return columns.stream().map(this::place).toList();
        }
    }

    /** A step, with the lot that it has drawn for its place within its level. */
    record Placed(LoggedTable layout, WriteStep step, int lot) {
        void applyTo(LinkedTables tables) {
            Row before = layout.turn(step.before());
            Row after = layout.turn(step.after());
            assertThat(tables.apply(layout.table, step.kind, before, after, step.cascades) || step.isExposed())
                    .as("%s of %s to %s in %s", step.kind, before, after, layout)
                    .isTrue();
        }
    }

    final Plan<LoggedTable> plan = new Plan<>(false, new Exposure());
    final List<Placed> ahead = new ArrayList<>();
    final List<Placed> inTurn = new ArrayList<>();
    /** The upstream's tables at the end of the batch. */
    final LinkedTables expected;

    PlannedBatch(Random random, RandomUpstream upstream, int statements, List<PlannedBatch> uncommitted) {
        Uncommitted<LoggedTable> earlier =
                new Uncommitted<>(uncommitted.stream().map(batch -> batch.plan).toList());
        boolean reversed = random.nextInt(10) == 0;
        for (RandomUpstream.Logged logged : upstream.run(statements)) {
            LoggedTable layout = new LoggedTable(logged.table(), reversed);
            TableKeys keys = layout.turn(upstream.keys.get(logged.table()));
            plan.add(layout, keys, List.of(layout.turn(logged.change())), logged.foreignKeysActed(), earlier);
        }
        expected = upstream.tables.copy();

        List<Plan.StepGroup<LoggedTable>> groups = plan.groups();
        assertThat(groups).isSortedAccordingTo(Comparator.comparing(Plan.StepGroup::inTurn));
        for (Plan.StepGroup<LoggedTable> group : groups) {
            // The inserts of a keyless table are sent in their order.
            boolean ordered = upstream.keys.get(group.table().table).identity() == null;
            int common = random.nextInt();
            for (WriteStep step : group.steps()) {
                (group.inTurn() ? inTurn : ahead)
                        .add(new Placed(group.table(), step, ordered ? common : random.nextInt()));
            }
        }
        shuffleWithinLevels(ahead);
        shuffleWithinLevels(inTurn);
    }

    private static void shuffleWithinLevels(List<Placed> steps) {
        Comparator<Placed> byLevel = Comparator.<Placed>comparingInt(placed -> placed.step.level)
                .thenComparing(placed -> placed.step.kind != Kind.PRESENT);
        assertThat(steps).isSortedAccordingTo(byLevel);
        steps.sort(byLevel.thenComparingInt(Placed::lot));
    }
}
