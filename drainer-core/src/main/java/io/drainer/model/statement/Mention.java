package io.drainer.model.statement;

/**
 * A name in the body of a view, routine or event.
 *
 * @param name has an empty database if it is unqualified
 */
public record Mention(Role role, Name name) {
    /** What the name stands for where it is. */
    public enum Role {
        /** A table with no alias, so columns may be qualified by its name. */
        TABLE,
        ALIASED_TABLE,
        /** The first two parts of {@code database.table.column}. */
        COLUMN_OWNER,
        ROUTINE
    }
}
