package io.drainer.model.table;

import io.drainer.checkpoint.TableName;
import java.util.Locale;

/** Whether a server tells letter case apart in the names of databases and tables. */
public enum CaseRule {
    SENSITIVE,
    IGNORED;

    public static CaseRule of(boolean ignoresCase) {
        return ignoresCase ? IGNORED : SENSITIVE;
    }

    /** One spelling for all names that the server takes for the same table. */
    public TableName fold(TableName name) {
        return this == IGNORED ? new TableName(fold(name.schema()), fold(name.table())) : name;
    }

    public String fold(String name) {
        return this == IGNORED ? name.toLowerCase(Locale.ROOT) : name;
    }
}
