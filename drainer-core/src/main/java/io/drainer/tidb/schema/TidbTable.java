package io.drainer.tidb.schema;

import io.drainer.checkpoint.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A table under one name and one definition.
 *
 * @param version the schema version that gave it these
 */
public record TidbTable(
        TableName name,
        TableInfo info,
        long databaseId,
        long version,
        @Nullable TidbTable previous) {
    /** The definition that a transaction of this schema version saw. One may commit after a DDL that it began before. */
    public TableInfo asOf(long schemaVersion) {
        TidbTable table = this;
        while (table.version > schemaVersion && table.previous != null) {
            table = table.previous;
        }
        return table.info;
    }
}
