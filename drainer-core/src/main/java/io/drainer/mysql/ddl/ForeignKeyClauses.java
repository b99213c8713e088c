package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.TableClauses;
import java.util.List;

/** The older way to ask for {@link TableClauses#foreignKeys}. */
public final class ForeignKeyClauses {
    private ForeignKeyClauses() {}

    public static List<Name> withoutColumns(Entry.Sql sql, List<Name> parents) {
        return new Declarations(sql)
                .clauses().foreignKeys().stream()
                        .filter(key -> !key.listsColumns())
                        .map(TableClauses.Reference::parent)
                        .filter(parents::contains)
                        .toList();
    }
}
