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
 * @param primaryKey the columns of the one that it declares, as they are written
 * @param foreignKeys those that it adds
 * @param dropsForeignKey whether it drops one, or a constraint that may be one
 * @param labels the names of constraints and indexes that a route may have to change
 * @param engine in lower case
 * @param mergeMembers the tables that it lists for a MERGE table
 * @param sequences those that the defaults of its columns draw on
 * @param versioned whether it gives the table MariaDB's system versioning
 * @param counter the column that it adds or declares anew with AUTO_INCREMENT
 * @param unrepeatableDefault a function in the default of a new column that another server would get other values from
 * @param harmOfSecondRun see {@link Ddl#harmOfSecondRun}
 */
public record TableClauses(
        Shape declared,
        ColumnChanges columns,
        List<String> primaryKey,
        List<Reference> foreignKeys,
        boolean dropsForeignKey,
        List<WrittenName> labels,
        Ddl.@Nullable Option engine,
        List<Name> mergeMembers,
        List<Name> sequences,
        boolean versioned,
        @Nullable Counter counter,
        @Nullable String unrepeatableDefault,
        @Nullable String harmOfSecondRun) {

    /** Whether it gives rows values that another server may not arrive at. */
    public boolean inventsValues() {
        return counter != null || unrepeatableDefault != null;
    }

    /**
     * A REFERENCES clause.
     *
     * @param listsColumns false if it leaves out the parent's columns, and so means its primary key
     * @param inline whether it stands in a column's definition, where most servers ignore it
     */
    public record Reference(
            Name parent, boolean listsColumns, boolean inline, ForeignKey.Action onDelete, ForeignKey.Action onUpdate) {
        /** Whether it changes the child's rows. */
        public boolean acts() {
            return onDelete != ForeignKey.Action.NONE || onUpdate != ForeignKey.Action.NONE;
        }
    }

    /** Where the statement spells the name of a constraint or an index. */
    public record WrittenName(Use use, String name, Token token) {}

    /** What such a name stands for. */
    public enum Use {
        NEW_CONSTRAINT,
        EXISTING_CONSTRAINT,
        EXISTING_INDEX
    }

    /**
     * A column with AUTO_INCREMENT.
     *
     * @param formerly its name before the statement; null for a new one
     */
    public record Counter(@Nullable String formerly) {}
}
