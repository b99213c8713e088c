package io.drainer.mysql.sink.plan;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a batch's row changes into levels. Levels run in order; the steps of one level may run in any, so those of a
 * kind share a statement. A step goes one level above everything that it must follow:
 *
 * <ul>
 *   <li>the last step on the same row;
 *   <li>if it takes a unique value, the step that gave that value up. Where values cannot be compared here, as under a
 *       collation or in a partial image, that is every step that gave up any value of the key;
 *   <li>if it is a keyless update or delete, every earlier step of its table, and every later one follows it;
 *   <li>if it cascades, the same for all tables that foreign keys link.
 * </ul>
 *
 * Foreign keys ask for no other order, because the upstream has checked them, and they are off for all other steps.
 *
 * <p>An update that changes no unique value is merged into the row's last step. Where rows are independent of each
 * other, deletes and inserts are merged too, so that any history of a row is one step. Only the table's highest
 * AUTO_INCREMENT number is never merged away.
 *
 * <p>A step that depends on an {@linkplain Uncommitted uncommitted} batch goes above all ordinary levels. By the rules above, so
 * does whatever must follow it. Those steps run in the batch's turn, and the others may run ahead of it.
 *
 * <p>A delete whose row a cascade may have taken need not find it: see {@link Exposure}.
 *
 * @param <T> what the caller knows a table by
 */
public final class Plan<T> {
    /** No batch has enough steps to reach this level from below. */
    private static final int IN_TURN = 1 << 30;

    /**
     * Steps of one kind on one table, which may run in any order.
     *
     * @param inTurn whether they must wait until all earlier batches are committed
     */
    public record StepGroup<T>(T table, WriteStep.Kind kind, boolean cascades, boolean inTurn, List<WriteStep> steps) {}

    private record Slot(int level, int table, WriteStep.Kind kind, boolean cascades) {}

    private final boolean oneByOne;
    final Map<T, TablePlan> tables = new LinkedHashMap<>();

    private final Exposure exposure;

    private int count;
    private int linkedFloor;
    private int linkedTop = -1;
    /** The table whose cascading deletes are all that has happened to linked tables since the level below. */
    private @Nullable TablePlan deleting;

    /** With {@code oneByOne}, every change is a group of its own, in the order given. */
    public Plan(boolean oneByOne, Exposure exposure) {
        this.exposure = exposure;

        this.oneByOne = oneByOne;
    }

    /** Adds the next changes. For {@code foreignKeysActed} see {@link Entry.Rows#cascades}. */
    public void add(
            T table, TableKeys keys, List<RowChange> changes, boolean foreignKeysActed, Uncommitted<T> earlier) {
        TablePlan plan = tables.computeIfAbsent(table, first -> new TablePlan(keys));
        for (RowChange change : changes) {
            WriteStep step = new WriteStep(change, keys, foreignKeysActed);
            add(plan, keys, step, earlier.holdsBack(table, keys, step) ? IN_TURN : 0);
            if (keys.links().linked()) {
                exposure.track(step, keys.links(), foreignKeysActed).ifPresent(plan.steps::add);
            }
        }
    }

    private void add(TablePlan table, TableKeys keys, WriteStep step, int lowest) {
        if (oneByOne) {
            table.addBarrier(step, count++);
        } else if (!keys.links().linked()) {
            table.add(step, lowest);
        } else if (!step.cascades) {
            table.add(step, Math.max(lowest, linkedFloor));
            linkedTop = Math.max(linkedTop, step.level);
            deleting = null;
        } else {
            boolean shareable = step.kind == WriteStep.Kind.DELETE
                    && keys.identity() != null
                    && !keys.links().reached().contains(keys.links().table());
            if (shareable && deleting == table && linkedTop >= lowest) {
                step.level = linkedTop;
                table.addAt(step);
            } else {
                table.addBarrier(step, Math.max(lowest, linkedTop + 1));
            }
            linkedTop = step.level;
            linkedFloor = step.level + 1;
            deleting = shareable ? table : null;
        }
    }

    boolean writesLinkedTables() {
        return linkedTop >= 0;
    }

    boolean cascades() {
        return linkedFloor > 0;
    }

    /** The groups, in the order in which they must run. */
    public List<StepGroup<T>> groups() {
        SortedMap<Slot, StepGroup<T>> groups = new TreeMap<>(Comparator.comparingInt(Slot::level)
                .thenComparing(slot -> slot.kind() != WriteStep.Kind.PRESENT)
                .thenComparingInt(Slot::table)
                .thenComparing(Slot::kind)
                .thenComparing(Slot::cascades));
        List<T> inOrder = List.copyOf(tables.keySet());
        for (int index = 0; index < inOrder.size(); index++) {
            T table = inOrder.get(index);
            // Steps of a kind mostly stay on one level, which spares the search for their group.
            Map<WriteStep.Kind, List<WriteStep>> lastOfKind = new EnumMap<>(WriteStep.Kind.class);
            for (WriteStep step : requireNonNull(tables.get(table)).steps) {
                List<WriteStep> alike = lastOfKind.get(step.kind);
                if (alike == null || alike.get(0).level != step.level || alike.get(0).cascades != step.cascades) {
                    alike = groups.computeIfAbsent(
                                    new Slot(step.level, index, step.kind, step.cascades),
                                    slot -> new StepGroup<>(
                                            table,
                                            slot.kind(),
                                            slot.cascades(),
                                            slot.level() >= IN_TURN,
                                            new ArrayList<>()))
                            .steps();
                    lastOfKind.put(step.kind, alike);
                }
                alike.add(step);
            }
        }
        return List.copyOf(groups.values());
    }
}
