package io.drainer.mysql.sink.plan;

import static io.drainer.mysql.sink.plan.LinkedTables.CHILD;
import static io.drainer.mysql.sink.plan.LinkedTables.ID;
import static io.drainer.mysql.sink.plan.LinkedTables.PARENT;
import static io.drainer.mysql.sink.plan.LinkedTables.UNIQUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.sink.plan.TableKeys.Comparison;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Which changes run ahead. {@link PlanTest} shows that this is safe, as it would also be if none did. */
class UncommittedTest {
    private static final TableKeys.Key BY_ID = new TableKeys.Key(List.of(ID), Comparison.EXACT);

    private static final KeyedTable PLAIN = table("plain", BY_ID);
    private static final KeyedTable KEYLESS = table("keyless", null);
    private static final KeyedTable PARENTS = linked(PARENT);
    private static final KeyedTable CHILDREN = linked(CHILD);

    /** Its rows are (id, unique value, other). */
    private record KeyedTable(String layout, TableKeys keys) {
        Change insert(long id, long unique) {
            return new Change(this, new RowChange.Insert(row(id, unique, 0)));
        }

        Change delete(long id, long unique) {
            return new Change(this, new RowChange.Delete(row(id, unique, 0)));
        }

        Change update(Row before, Row after) {
            return new Change(this, new RowChange.Update(before, after));
        }

        /** An update that changes no key. */
        Change touch(long id, long unique) {
            return update(row(id, unique, 0), row(id, unique, 1));
        }
    }

    private record Change(KeyedTable table, RowChange change) {}

    @Test
    void onlyChangesToTheSameRowWait() {
        Change earlier = PLAIN.delete(1, 1);

        assertAhead(earlier, PLAIN.insert(2, 1), PLAIN.touch(3, 3), PLAIN.delete(4, 4), KEYLESS.delete(1, 1));
        assertAhead(earlier, PLAIN.update(row(2, 2, 0), row(3, 2, 0)));
        assertInTurn(earlier, PLAIN.insert(1, 9), PLAIN.update(row(2, 2, 0), row(1, 2, 0)));
        assertInTurn(PLAIN.update(row(1, 1, 0), row(2, 1, 0)), PLAIN.insert(1, 1), PLAIN.touch(2, 1));
    }

    @Test
    void onlyTheTakerOfAnExactValueWaitsForItsRelease() {
        KeyedTable table = table("t", BY_ID, new TableKeys.Key(List.of(UNIQUE), Comparison.EXACT));
        Change release = table.update(row(1, 10, 0), row(1, 11, 0));

        assertAhead(release, table.insert(2, 20), table.delete(3, 30), table.update(row(4, 40, 0), row(4, 41, 0)));
        assertAhead(table.touch(1, 10), table.insert(2, 20));
        assertInTurn(release, table.insert(2, 10), table.update(row(4, 40, 0), row(4, 10, 0)));
    }

    @Test
    void manyRowsMayHoldNullInAUniqueKey() {
        KeyedTable table = table("t", BY_ID, new TableKeys.Key(List.of(UNIQUE), Comparison.EXACT));
        Value zero = new Value.Signed(0);

        assertAhead(
                table.update(new Row(new Value.Signed(1), Value.NULL, zero), row(1, 10, 0)),
                table.update(row(2, 20, 0), new Row(new Value.Signed(2), Value.NULL, zero)));
    }

    @Test
    void underALooseKeyEveryTakerWaitsForAnyRelease() {
        KeyedTable table = table("t", BY_ID, new TableKeys.Key(List.of(UNIQUE), Comparison.LOOSE));

        assertAhead(table.insert(1, 10), table.insert(2, 20));
        assertAhead(table.delete(1, 10), table.touch(2, 20), table.delete(3, 30));
        assertAhead(table.delete(1, 10), table.update(row(2, 20, 0), row(3, 20, 0)));
        assertInTurn(table.delete(1, 10), table.insert(2, 20), table.update(row(3, 30, 0), row(3, 31, 0)));
    }

    @Test
    void underAnOpaqueKeyEveryUpdateTakesAndReleases() {
        KeyedTable table = table("t", BY_ID, new TableKeys.Key(List.of(), Comparison.OPAQUE));

        assertAhead(table.insert(1, 10), table.insert(2, 20), table.touch(3, 30));
        assertAhead(table.touch(1, 10), table.delete(2, 20));
        assertInTurn(table.touch(1, 10), table.touch(2, 20), table.insert(3, 30));
    }

    @Test
    void aMinimalImageMayHaveReleasedAnyValue() {
        KeyedTable table = table("t", BY_ID, new TableKeys.Key(List.of(UNIQUE), Comparison.EXACT));
        Row key = new Row(new Value.Signed(1), Value.ABSENT, Value.ABSENT);
        Value five = new Value.Signed(5);

        assertAhead(table.update(key, new Row(Value.ABSENT, Value.ABSENT, five)), table.insert(2, 20));
        assertInTurn(table.update(key, new Row(Value.ABSENT, five, Value.ABSENT)), table.insert(2, 20));
    }

    @Test
    void anImageWithoutItsKeyMayBeOfAnyRow() {
        Change unknown = PLAIN.update(new Row(Value.ABSENT, new Value.Signed(10), Value.ABSENT), row(1, 10, 1));

        assertInTurn(unknown, PLAIN.touch(2, 20));
        assertInTurn(PLAIN.touch(2, 20), unknown);
        assertAhead(KEYLESS.insert(1, 10), unknown);
    }

    @Test
    void aKeylessTableIsWrittenByOneBatchAtATime() {
        assertInTurn(KEYLESS.insert(1, 1), KEYLESS.insert(2, 2), KEYLESS.delete(3, 3));
        assertAhead(PLAIN.insert(1, 1), KEYLESS.insert(1, 1), KEYLESS.touch(3, 3));
    }

    @Test
    void linkedTablesWaitOnlyWhereOneOfTheBatchesCascades() {
        assertAhead(PARENTS.insert(1, 1), CHILDREN.insert(1, 1), PARENTS.touch(2, 2), CHILDREN.delete(2, 2));
        assertAhead(PARENTS.delete(1, 1), PLAIN.touch(1, 1));
        assertAhead(PLAIN.touch(1, 1), PARENTS.delete(1, 1));
        assertInTurn(PARENTS.delete(1, 1), CHILDREN.touch(2, 2), PARENTS.touch(3, 3));
        assertInTurn(CHILDREN.touch(2, 2), PARENTS.delete(1, 1), PARENTS.update(row(3, 3, 0), row(4, 3, 0)));
    }

    @Test
    void rowsUnderAnotherLayoutOfTheTableCannotBeCompared() {
        assertInTurn(PLAIN.touch(1, 1), new KeyedTable("widened", PLAIN.keys).touch(2, 2));
    }

    @Test
    void whatFollowsAWaitingChangeWaitsTooAndTheRestOfItsBatchDoesNot() {
        Plan<String> plan = plan(
                new Uncommitted<>(List.of(plan(Uncommitted.none(), PLAIN.touch(1, 1)))),
                PLAIN.update(row(1, 1, 1), row(2, 1, 1)),
                PLAIN.delete(2, 1),
                PLAIN.insert(3, 3));

        assertThat(plan.groups())
                .extracting(group -> group.kind() + (group.inTurn() ? " in turn" : " ahead"))
                .containsExactly("INSERT ahead", "UPDATE in turn", "DELETE in turn");
    }

    private static void assertAhead(Change earlier, Change... alternatives) {
        assertThat(alternatives).noneMatch(later -> waits(earlier, later));
    }

    private static void assertInTurn(Change earlier, Change... alternatives) {
        assertThat(alternatives).allMatch(later -> waits(earlier, later));
    }

    /** The earlier change is in the second of three uncommitted batches. */
    private static boolean waits(Change earlier, Change later) {
        Plan<String> unrelated =
                plan(Uncommitted.none(), table("unrelated", BY_ID).delete(1, 1));
        List<Plan<String>> plans = List.of(unrelated, plan(Uncommitted.none(), earlier), unrelated);
        return plan(new Uncommitted<>(plans), later).groups().get(0).inTurn();
    }

    private static Plan<String> plan(Uncommitted<String> earlier, Change... changes) {
        Plan<String> plan = new Plan<>(false, new Exposure());
        for (Change each : changes) {
            plan.add(each.table.layout, each.table.keys, List.of(each.change), true, earlier);
        }
        return plan;
    }

    private static KeyedTable table(String name, TableKeys.@Nullable Key identity, TableKeys.Key... others) {
        TableKeys.Links links = new TableKeys.Links(new TableName("shop", name), false, false, List.of(), Set.of());
        return new KeyedTable(name, new TableKeys(identity, List.of(others), OptionalInt.empty(), List.of(), links));
    }

    private static KeyedTable linked(int table) {
        TableKeys.Links links = RandomUpstream.links(table, true);
        return new KeyedTable(
                links.table().table(), new TableKeys(BY_ID, List.of(), OptionalInt.empty(), List.of(), links));
    }

    private static Row row(long id, long unique, long other) {
        return new Row(new Value.Signed(id), new Value.Signed(unique), new Value.Signed(other));
    }
}
