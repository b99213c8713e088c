package io.drainer.filter;

import io.drainer.catalog.ForeignKey.Action;
import io.drainer.checkpoint.TableName;

/**
 * Judges foreign keys whose effects the upstream does not log. The downstream's key repeats them, so a child is changed
 * there exactly when the change of its parent passes the filter, whatever the rules say about the child itself.
 */
record Cascades(NameRules names, EventRules events) {
    /** Whether the child would miss changes that the rules give it, or get changes that they keep from it. */
    boolean areSplit(TableName child, TableName parent, Action onDelete, Action onUpdate) {
        if (Event.ROWS.stream().noneMatch(event -> passes(child, event))) {
            return false;
        }
        Event afterDelete = onDelete == Action.CASCADE ? Event.DELETE : Event.UPDATE;
        return (onDelete != Action.NONE && passes(parent, Event.DELETE) != passes(child, afterDelete))
                || (onUpdate != Action.NONE && passes(parent, Event.UPDATE) != passes(child, Event.UPDATE));
    }

    /** Whether such a key would act otherwise downstream once its parent has the new name. */
    boolean changeByRename(TableName from, TableName to, Action onDelete, Action onUpdate) {
        return (onDelete != Action.NONE && passes(from, Event.DELETE) != passes(to, Event.DELETE))
                || (onUpdate != Action.NONE && passes(from, Event.UPDATE) != passes(to, Event.UPDATE));
    }

    private boolean passes(TableName table, Event event) {
        return names.includes(table) && !events.ignored(table).contains(event);
    }
}
