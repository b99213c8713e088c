package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import java.util.List;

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

    /** Finds them by the clauses that they stand in. SQL inside strings is not seen. */
    public static List<Mention> in(Entry.Sql sql, Ddl.Define definition) {
        return new BodyReader(new Cursor(sql)).read(definition.bodyStart());
    }
}
