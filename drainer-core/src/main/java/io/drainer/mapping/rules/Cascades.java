package io.drainer.mapping.rules;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ForeignKey.Action;

/**
 * Judges foreign keys whose effects the upstream does not log. The downstream's key repeats them, so a child is changed
 * there exactly when the change of its parent passes the filter, whatever the rules say about the child itself.
 */
public record Cascades(NameRules names, EventRules events) {

    /** Whether the child would miss changes that the rules give it, or get changes that they keep from it. */
    public boolean areSplit(TableName child, TableName parent, Action onDelete, Action onUpdate) {
        if (FilterEvent.ROWS.stream().noneMatch(event -> passes(child, event))) {
            return false;
        }
        FilterEvent afterDelete = onDelete == Action.CASCADE ? FilterEvent.DELETE : FilterEvent.UPDATE;
        return (onDelete != Action.NONE && passes(parent, FilterEvent.DELETE) != passes(child, afterDelete))
                || (onUpdate != Action.NONE && passes(parent, FilterEvent.UPDATE) != passes(child, FilterEvent.UPDATE));
    }

    /** Whether such a key would act otherwise downstream once its parent has the new name. */
    public boolean changeByRename(TableName from, TableName to, Action onDelete, Action onUpdate) {
        return (onDelete != Action.NONE && passes(from, FilterEvent.DELETE) != passes(to, FilterEvent.DELETE))
                || (onUpdate != Action.NONE && passes(from, FilterEvent.UPDATE) != passes(to, FilterEvent.UPDATE));
    }

    /** The stop for a split key. {@code cause} is the subject and verb of its message. */
    public static DrainerException refusal(String cause, TableName child, TableName parent) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "%s %s with a foreign key that cascades from %s, whose changes the filter treats otherwise; cascades are not logged, so the child would come to differ"
                        .formatted(cause, child, parent),
                "replicate both tables, with the same event filters, and start again; or accept that with ignore-checks = [\"foreign-keys\"]");
    }

    private boolean passes(TableName table, FilterEvent event) {
        return names.includes(table) && !events.ignored(table).contains(event);
    }
}
