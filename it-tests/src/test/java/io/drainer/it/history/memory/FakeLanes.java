package io.drainer.it.history.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.sink.plan.Exposure;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.TableKeys;
import io.drainer.mysql.sink.plan.Uncommitted;
import io.drainer.mysql.sink.plan.WriteStep;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.WriteMode;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/** The lanes of one session with the fake downstream. The product's own {@link Plan} decides what runs ahead. */
class FakeLanes implements Lanes {
    private static final Duration STATEMENT_TIME = Duration.ofMillis(10);

    private final FakeConnection first;
    private int batches;

    FakeLanes(FakeConnection first) {
        this.first = first;
    }

    @Override
    public Lane first() {
        return first;
    }

    @Override
    public Lane open(int slot) {
        return first.server.openLane(first, slot);
    }

    @Override
    public LaneWrite prepare(List<Entry.Rows> rows, WriteMode mode, List<LaneWrite> uncommitted) {
        assertThat(mode).as("how a downstream that can roll back is written").isEqualTo(WriteMode.EXACT);
        Uncommitted<TableName> earlier = new Uncommitted<>(
                uncommitted.stream().map(write -> ((PlannedWrite) write).plan).toList());
        Plan<TableName> plan = new Plan<>(false, new Exposure());
        for (Entry.Rows each : rows) {
            TableName table = each.table().name();
            plan.add(table, keysOf(table), each.changes(), each.cascades(), earlier);
        }
        return new PlannedWrite(++batches, plan);
    }

    private static TableKeys keysOf(TableName table) {
        return new TableKeys(
                keyOn(0),
                FakeDownstream.hasUniqueKey(table) ? List.of(keyOn(1)) : List.of(),
                OptionalInt.empty(),
                List.of(),
                new TableKeys.Links(table, false, false, List.of(), Set.of()));
    }

    private static TableKeys.Key keyOn(int column) {
        return new TableKeys.Key(List.of(column), TableKeys.Comparison.EXACT);
    }

    /** Runs some of a batch's statements on a lane, and lets other lanes run between them. */
    void run(FakeLane lane, List<Plan.StepGroup<TableName>> groups, boolean inTurn) {
        for (Plan.StepGroup<TableName> group : groups) {
            if (group.inTurn() == inTurn) {
                group.steps().forEach(step -> write(lane, group, step));
                lane.baton.pause(STATEMENT_TIME);
            }
        }
    }

    private static void write(FakeLane lane, Plan.StepGroup<TableName> group, WriteStep step) {
        switch (group.kind()) {
            case INSERT -> lane.write(group.table(), null, step.after());
            case UPDATE -> lane.write(group.table(), step.before(), step.after());
            case DELETE -> lane.write(group.table(), step.before(), null);
            case ABSENT -> lane.requireRow(group.table(), FakeLane.idOf(step.before()), null);
            case PRESENT -> throw new AssertionError("no history has cascades");
        }
    }

    private final class PlannedWrite implements LaneWrite {
        private final int number;
        private final Plan<TableName> plan;
        private final List<Plan.StepGroup<TableName>> groups;

        PlannedWrite(int number, Plan<TableName> plan) {
            this.number = number;
            this.plan = plan;
            this.groups = plan.groups();
        }

        @Override
        public double shareAhead() {
            return groups.stream()
                    .flatMap(group -> group.steps().stream().map(step -> group.inTurn()))
                    .mapToInt(inTurn -> inTurn ? 0 : 1)
                    .average()
                    .orElse(1);
        }

        @Override
        public void runAhead(Lane lane) {
            ((FakeLane) lane).begin(number);
            run((FakeLane) lane, groups, false);
        }

        @Override
        public void runInTurn(Lane lane) {
            ((FakeLane) lane).begin(number);
            run((FakeLane) lane, groups, true);
        }
    }
}
