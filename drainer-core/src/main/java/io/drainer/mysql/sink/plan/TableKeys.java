package io.drainer.mysql.sink.plan;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Row;
import io.drainer.model.Value;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What limits the order of one table's changes. Columns are places in its row images.
 *
 * @param identity the key that finds a row; null for a keyless table
 * @param others its further unique keys
 * @param counter its AUTO_INCREMENT column
 * @param computed its generated columns that are compared with their logged values
 */
public record TableKeys(
        @Nullable Key identity, List<Key> others, OptionalInt counter, List<Integer> computed, Links links) {
    /**
     * A table's part in the foreign keys that change rows.
     *
     * @param table its name, in the downstream's case rule
     * @param linked whether foreign keys connect it, by any path, to one that cascades
     * @param cascadesOnDelete whether deleting a row changes other rows
     * @param cascadesOnUpdate the columns whose update changes other rows
     * @param reached the tables that its cascades can change, by any path
     */
    public record Links(
            TableName table,
            boolean linked,
            boolean cascadesOnDelete,
            List<Integer> cascadesOnUpdate,
            Set<TableName> reached) {}

    /** How much the values in row images say about collisions in a unique key. */
    public enum Comparison {
        /** Two rows collide exactly when their values are equal. */
        EXACT,
        /** Different values may collide too: by a collation, a prefix, or the sign of a zero. */
        LOOSE,
        /** The key is computed from values that we do not see, so any update may change it. */
        OPAQUE
    }

    public record Key(List<Integer> columns, Comparison comparison) {
        /** The row's values in this key; null if the image lacks one. */
        @Nullable
        KeyValue of(Row row) {
            Value[] values = new Value[columns.size()];
            for (int part = 0; part < values.length; part++) {
                values[part] = row.get(columns.get(part));
                if (values[part] == Value.ABSENT) {
                    return null;
                }
            }
            return new KeyValue(values);
        }

        boolean isChangedBy(Row before, Row after) {
            return comparison == Comparison.OPAQUE || anyChanged(columns, before, after);
        }
    }

    /** Whether rows affect each other in no way, so that the changes to each can be reduced to one. */
    boolean rowsAreIndependent() {
        return identity != null && identity.comparison() == Comparison.EXACT && others.isEmpty() && !links.linked();
    }

    /** Whether an update may outdate a computed value of an earlier image. MariaDB 11.8 logs none for an update. */
    boolean outdatesComputed(Row earlier, Row later) {
        for (int column : computed) {
            if (earlier.has(column) && !later.has(column)) {
                return true;
            }
        }
        return false;
    }

    boolean cascades(WriteStep.Kind kind, Row before, Row after) {
        return kind == WriteStep.Kind.DELETE
                ? links.cascadesOnDelete()
                : kind == WriteStep.Kind.UPDATE && anyChanged(links.cascadesOnUpdate(), before, after);
    }

    /** The number that a step writes into the AUTO_INCREMENT column, as unsigned bits; 0 if it writes none above 0. */
    long numberUsed(WriteStep step) {
        if (counter.isEmpty() || !step.leavesRow() || (step.kind == WriteStep.Kind.UPDATE && !changesNumber(step))) {
            return 0;
        }
        Value value = step.after.get(counter.getAsInt());
        if (value instanceof Value.Unsigned number) {
            return number.bits();
        }
        if (value instanceof Value.Real number) {
            return Math.max(0, Math.round(number.value()));
        }
        return value instanceof Value.Signed number ? Math.max(0, number.value()) : 0;
    }

    boolean changesNumber(WriteStep update) {
        return WriteStep.isChanged(counter.orElseThrow(), update.before, update.after);
    }

    private static boolean anyChanged(List<Integer> columns, Row before, Row after) {
        for (int column : columns) {
            if (WriteStep.isChanged(column, before, after)) {
                return true;
            }
        }
        return false;
    }
}
