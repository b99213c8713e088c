package io.drainer.tidb.schema;

import io.drainer.checkpoint.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A table under one name and one definition. The same instance stands for it until either changes. It is no record,
 * whose {@code equals} would recurse through all earlier definitions, of which a table can have thousands.
 */
public final class TidbTable {
    final long databaseId;

    /** The schema version that gave it this name and definition. */
    final long version;

    private final TableName name;
    private final TableInfo info;
    private final @Nullable TidbTable previous;

    TidbTable(TableName name, TableInfo info, long databaseId, long version, @Nullable TidbTable previous) {
        this.name = name;
        this.info = info;
        this.databaseId = databaseId;
        this.version = version;
        this.previous = previous;
    }

    public TableName name() {
        return name;
    }

    public TableInfo info() {
        return info;
    }

    /** The definition that a transaction of this schema version saw. One may commit after a DDL that it began before. */
    public TableInfo asOf(long schemaVersion) {
        TidbTable table = this;
        while (table.version > schemaVersion && table.previous != null) {
            table = table.previous;
        }
        return table.info;
    }
}
