package io.drainer.mysql.sink.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The plans of earlier batches that are still running on other connections. A step waits for their commit if it would have
 * had to follow any of their steps within one {@link Plan}. So does an insert into a keyless table that they write, since the
 * order of its rows shows once an ALTER numbers them.
 *
 * @param <T> what the caller knows a table by
 */
public final class Uncommitted<T> {
    /**
     * What those plans do to one table.
     *
     * @param comparable false if one of them has it under another layout, so that their rows cannot be compared
     */
    private record Writes(List<TablePlan> plans, boolean comparable) {}

    private final List<Plan<T>> plans;
    private final boolean writeLinked;
    private final boolean cascade;
    private final Map<T, Writes> byTable = new HashMap<>();

    public Uncommitted(List<Plan<T>> plans) {
        this.plans = plans;
        this.writeLinked = plans.stream().anyMatch(Plan::writesLinkedTables);
        this.cascade = plans.stream().anyMatch(Plan::cascades);
    }

    public static <T> Uncommitted<T> none() {
        return new Uncommitted<>(List.of());
    }

    boolean holdsBack(T table, TableKeys keys, WriteStep step) {
        if (plans.isEmpty()) {
            return false;
        }
        if (keys.links().linked() && (step.cascades ? writeLinked : cascade)) {
            return true;
        }
        Writes writes = byTable.computeIfAbsent(table, first -> writesOf(table, keys));
        for (TablePlan plan : writes.plans) {
            if (!writes.comparable || plan.precedes(step)) {
                return true;
            }
        }
        return false;
    }

    private Writes writesOf(T table, TableKeys keys) {
        List<TablePlan> found = new ArrayList<>();
        boolean comparable = true;
        for (Plan<T> plan : plans) {
            for (Map.Entry<T, TablePlan> other : plan.tables.entrySet()) {
                if (other.getValue().keys.links().table().equals(keys.links().table())) {
                    found.add(other.getValue());
                    comparable &= other.getKey().equals(table);
                }
            }
        }
        return new Writes(found, comparable);
    }
}
