package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey.Action;

/**
 * Judges foreign keys whose effects the upstream does not log. The downstream's key repeats them, so a child is changed
 * there exactly when the change of its parent passes the filter, whatever the rules say about the child itself.
 */
record Cascades(NameRules names, EventRules events) {
    /** Whether the child would miss changes that the rules give it, or get changes that they keep from it. */
    boolean areSplit(TableName child, TableName parent, Action onDelete, Action onUpdate) {
        if (FilterEvent.ROWS.stream().noneMatch(event -> passes(child, event))) {
            return false;
        }
        FilterEvent afterDelete = onDelete == Action.CASCADE ? FilterEvent.DELETE : FilterEvent.UPDATE;
        return (onDelete != Action.NONE && passes(parent, FilterEvent.DELETE) != passes(child, afterDelete))
                || (onUpdate != Action.NONE && passes(parent, FilterEvent.UPDATE) != passes(child, FilterEvent.UPDATE));
    }

    /** Whether such a key would act otherwise downstream once its parent has the new name. */
    boolean changeByRename(TableName from, TableName to, Action onDelete, Action onUpdate) {
        return (onDelete != Action.NONE && passes(from, FilterEvent.DELETE) != passes(to, FilterEvent.DELETE))
                || (onUpdate != Action.NONE && passes(from, FilterEvent.UPDATE) != passes(to, FilterEvent.UPDATE));
    }

    private boolean passes(TableName table, FilterEvent event) {
        return names.includes(table) && !events.ignored(table).contains(event);
    }
}
