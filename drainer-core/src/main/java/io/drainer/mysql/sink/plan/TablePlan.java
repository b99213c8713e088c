package io.drainer.mysql.sink.plan;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The steps of one table, each on the lowest level that its keys allow. {@link Plan} gives the rules. */
final class TablePlan {
    /** One unique key, and the levels on which its values were last given up. */
    private static final class Releases {
        private final TableKeys.Key key;
        private final Map<KeyValue, Integer> byValue = new HashMap<>();
        private int unknownValue = -1;
        private int anyValue = -1;

        Releases(TableKeys.Key key) {
            this.key = key;
        }

        /** The level of the last step that may have given up the value that this row takes. */
        int last(Row row) {
            if (anyValue < 0) {
                return -1;
            }
            KeyValue value = exactValue(row);
            return value == null ? anyValue : Math.max(unknownValue, byValue.getOrDefault(value, -1));
        }

        void record(WriteStep step) {
            anyValue = Math.max(anyValue, step.level);
            KeyValue value = exactValue(step.before);
            if (value == null) {
                unknownValue = Math.max(unknownValue, step.level);
            } else if (!value.hasNull()) {
                byValue.merge(value, step.level, Math::max);
            }
        }

        boolean isTouchedBy(WriteStep step) {
            return step.kind != WriteStep.Kind.UPDATE || key.isChangedBy(step.before, step.after);
        }

        private @Nullable KeyValue exactValue(Row row) {
            return key.comparison() == TableKeys.Comparison.EXACT ? key.of(row) : null;
        }
    }

    final TableKeys keys;
    private final List<Releases> uniqueKeys = new ArrayList<>();
    private final Map<KeyValue, WriteStep> lastByIdentity = new HashMap<>();

    final List<WriteStep> steps = new ArrayList<>();
    /** No later step goes below this level. */
    private int floor;

    private int top = -1;

    /** The highest AUTO_INCREMENT number that has been written, as unsigned bits, and the step that holds it. */
    private long highestNumber;

    private @Nullable WriteStep highest;

    TablePlan(TableKeys keys) {
        this.keys = keys;
        if (keys.identity() != null) {
            uniqueKeys.add(new Releases(keys.identity()));
        }
        keys.others().forEach(key -> uniqueKeys.add(new Releases(key)));
    }

    /** Places a step after every earlier one of this table, and before every later one. */
    void addBarrier(WriteStep step, int level) {
        step.level = Math.max(level, top + 1);
        addAt(step);
        floor = step.level + 1;
    }

    /** Places a step on the level that it has been given. */
    void addAt(WriteStep step) {
        steps.add(step);
        top = Math.max(top, step.level);
        noteNumber(step, step);
    }

    private void noteNumber(WriteStep change, WriteStep holder) {
        long number = keys.numberUsed(change);
        if (Long.compareUnsigned(number, highestNumber) > 0) {
            highestNumber = number;
            highest = holder;
        }
    }

    /** Merges or places a step, at or above {@code outerFloor}. */
    void add(WriteStep step, int outerFloor) {
        int lowest = Math.max(floor, outerFloor);
        TableKeys.Key identity = keys.identity();
        if (identity == null && step.kind == WriteStep.Kind.INSERT) {
            step.level = lowest;
            addAt(step);
            return;
        }
        KeyValue oldKey = step.oldKey;
        if (identity == null || oldKey == null) {
            addBarrier(step, lowest);
            return;
        }
        WriteStep last = lastByIdentity.get(oldKey);
        if (last != null && last.level >= lowest && oldKey.equals(last.openKey) && merge(last, step)) {
            noteNumber(step, last);
            return;
        }
        step.level = last == null ? lowest : Math.max(lowest, last.level + 1);
        step.changesKey = step.kind == WriteStep.Kind.UPDATE && identity.isChangedBy(step.before, step.after);
        step.openKey = step.changesKey ? identity.of(WriteStep.overlay(step.before, step.after)) : oldKey;
        if (step.changesKey) {
            WriteStep displaced = lastByIdentity.put(requireNonNull(step.openKey), step);
            step.level = displaced == null ? step.level : Math.max(step.level, displaced.level + 1);
        }
        lastByIdentity.put(oldKey, step);
        if (!keys.others().isEmpty() || identity.comparison() != TableKeys.Comparison.EXACT) {
            orderByUniqueValues(step);
        }
        addAt(step);
    }

    /** Whether a step of a later plan would have to follow any of these, if it were added here. */
    boolean precedes(WriteStep later) {
        if (floor > 0 || later.oldKey == null || lastByIdentity.containsKey(later.oldKey)) {
            return true;
        }
        if (!later.leavesRow() || !changesUniqueValue(later)) {
            return false;
        }
        Row result = WriteStep.overlay(later.before, later.after);
        for (Releases key : uniqueKeys) {
            if (key.isTouchedBy(later) && key.last(result) >= 0) {
                return true;
            }
        }
        return later.kind == WriteStep.Kind.UPDATE
                && lastByIdentity.containsKey(requireNonNull(keys.identity()).of(result));
    }

    private boolean merge(WriteStep last, WriteStep next) {
        if (last == highest && (next.kind != WriteStep.Kind.UPDATE || keys.changesNumber(next))) {
            // The downstream's counter has to see the number, or it would give it out again after a cut-over.
            return false;
        }
        if (next.kind == WriteStep.Kind.UPDATE) {
            if (!last.leavesRow()
                    || WriteStep.hasPatch(next.after)
                    || changesUniqueValue(next)
                    || keys.outdatesComputed(last.after, next.after)) {
                return false;
            }
            last.after = WriteStep.overlay(last.after, next.after);
            return true;
        }
        if (!keys.rowsAreIndependent() || last.changesKey) {
            return false;
        }
        if (next.kind == WriteStep.Kind.DELETE && last.leavesRow()) {
            last.kind = last.kind == WriteStep.Kind.INSERT ? WriteStep.Kind.ABSENT : WriteStep.Kind.DELETE;
            return true;
        }
        // As an update, an insert that leaves columns to their defaults would keep their old values.
        if (next.kind == WriteStep.Kind.INSERT && !last.leavesRow() && WriteStep.isWhole(next.after)) {
            last.kind = last.kind == WriteStep.Kind.ABSENT ? WriteStep.Kind.INSERT : WriteStep.Kind.UPDATE;
            last.after = next.after;
            return true;
        }
        return false;
    }

    private boolean changesUniqueValue(WriteStep step) {
        for (Releases key : uniqueKeys) {
            if (key.isTouchedBy(step)) {
                return true;
            }
        }
        return false;
    }

    private void orderByUniqueValues(WriteStep step) {
        if (step.leavesRow()) {
            Row result = WriteStep.overlay(step.before, step.after);
            for (Releases key : uniqueKeys) {
                if (key.isTouchedBy(step)) {
                    step.level = Math.max(step.level, key.last(result) + 1);
                }
            }
        }
        for (Releases key : uniqueKeys) {
            if (step.kind != WriteStep.Kind.INSERT && key.isTouchedBy(step)) {
                key.record(step);
            }
        }
    }
}
