package io.drainer.mapping.ddl;

import io.drainer.mapping.rules.NameRules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;

/**
 * A statement that passes through the relay log as the upstream logged it, and is {@linkplain StatementFilter#decide filtered} only
 * when it is due. Its fate depends on what earlier statements have left downstream, which only the applier knows.
 */
public final class Deferred {

    private Deferred() {}

    public static boolean is(Entry.Sql sql) {
        return Note.DEFERRED.of(sql).isPresent();
    }

    /** Whether the statement is about one of the node's tables, or could drop or rename one that was {@linkplain RenamedOutTables renamed out}. */
    static boolean isNeeded(Ddl ddl, NameRules names) {
        if (ddl instanceof Ddl.Database database) {
            return database.verb() == Ddl.Verb.DROP;
        } else if (ddl instanceof Ddl.CreateTable create) {
            return names.includes(create.table().value());
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return names.includes(change.table().value()) || change.newName() != null || change.partner() != null;
        } else if (ddl instanceof Ddl.Define define) {
            return define.type().isTableLike() && names.includes(define.name().value());
        }
        return ddl instanceof Ddl.Rename
                || (ddl instanceof Ddl.Drop drop && drop.type().isTableLike());
    }
}
