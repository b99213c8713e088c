package io.drainer.mapping;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import java.util.HashMap;
import java.util.Map;

/**
 * A statement that passes through the relay log as the upstream logged it, and is {@linkplain Filter#decide filtered} only
 * when it is due. Its fate depends on what earlier statements have left downstream, which only the applier knows.
 */
public final class Deferred {
    /** A user variable in form, like a {@link io.drainer.model.statement.Note}. Its value says whether the upstream hides cascades. */
    private static final String MARK = "@drainer_deferred";

    private Deferred() {}

    public static boolean is(Entry.Sql sql) {
        return sql.session().containsKey(MARK);
    }

    /** Whether the statement is about one of the node's tables, or could drop or rename a {@linkplain Leftovers leftover}. */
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

    static Entry.Sql of(Entry.Sql sql, boolean hidesCascades) {
        return sql.withSetting(MARK, hidesCascades ? "1" : "0");
    }

    static boolean hidesCascades(Entry.Sql deferred) {
        return "1".equals(deferred.session().get(MARK));
    }

    static Entry.Sql original(Entry.Sql deferred) {
        Map<String, String> session = new HashMap<>(deferred.session());
        session.remove(MARK);
        return new Entry.Sql(deferred.text(), deferred.database(), session);
    }
}
