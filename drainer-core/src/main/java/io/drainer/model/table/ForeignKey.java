package io.drainer.model.table;

import io.drainer.checkpoint.TableName;
import java.util.Map;

/**
 * A foreign key. It <em>acts</em> on a delete or an update if its rule for that changes the child's rows.
 *
 * @param columns each of the child's columns with the parent's that it refers to, in lower case
 */
public record ForeignKey(
        TableName child, String name, TableName parent, Map<String, String> columns, Action onDelete, Action onUpdate) {
    /** What a change of the parent does to the child's rows. */
    public enum Action {
        NONE,
        CASCADE,
        SET_NULL
    }

    public boolean actsOnDelete() {
        return onDelete != Action.NONE;
    }

    public boolean actsOnUpdate() {
        return onUpdate != Action.NONE;
    }

    public boolean acts() {
        return actsOnDelete() || actsOnUpdate();
    }

    /** As messages name it. */
    public String describe() {
        return "%s from %s to %s".formatted(name, child, parent);
    }

    /** Whether the two would change the same rows in the same way, if they joined the same tables. */
    public boolean actsLike(ForeignKey other) {
        return onDelete == other.onDelete && onUpdate == other.onUpdate && columns.equals(other.columns);
    }
}
