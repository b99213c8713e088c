package io.drainer.model.statement;

import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement says about one table, beyond its name.
 *
 * @param declared the shape that a CREATE TABLE spells out; none for one with LIKE. Members that are not written as the
 *     catalog prints them make it differ from the real table's, so that only an agreement proves anything.
 * @param foreignKeys those that it adds as constraints of the table
 * @param labels the names of constraints and indexes that a route may have to change
 * @param mergeMembers the tables that it lists for a MERGE table
 * @param inventsValues whether it gives rows values that another server would not repeat, from a counter or by chance
 */
public record TableClauses(
        Shape declared,
        ColumnChanges columns,
        List<Reference> foreignKeys,
        List<Label> labels,
        List<Name> mergeMembers,
        boolean inventsValues,
        @Nullable String harmOfSecondRun) {
    public static final TableClauses NONE =
            new TableClauses(Shape.NONE, ColumnChanges.NONE, List.of(), List.of(), List.of(), false, null);

    /** A foreign key, by its parent and its rules. */
    public record Reference(Name parent, ForeignKey.Action onDelete, ForeignKey.Action onUpdate) {}

    /** Where the statement spells the name of a constraint or an index. */
    public record Label(Use use, String name, Token token) {}

    /** What such a name stands for. */
    public enum Use {
        NEW_CONSTRAINT,
        EXISTING_CONSTRAINT,
        EXISTING_INDEX
    }
}
