package io.drainer.model.table;

import io.drainer.checkpoint.TableName;
import java.util.List;
import java.util.Optional;

/**
 * A base table.
 *
 * @param uniqueKeys the primary key first
 * @param hiddenColumns how many columns the server keeps, after the others, for functional indexes
 */
public record TableDefinition(
        TableName name, String engine, List<ColumnDefinition> columns, List<UniqueKey> uniqueKeys, int hiddenColumns) {
    public TableDefinition {
        columns = List.copyOf(columns);
        uniqueKeys = List.copyOf(uniqueKeys);
    }

    public Engine storage() {
        return Engine.named(engine);
    }

    public boolean transactional() {
        return storage() == Engine.TRANSACTIONAL;
    }

    /** The first key that tells every row from every other; empty for a keyless table. */
    public Optional<UniqueKey> identity() {
        return uniqueKeys.stream()
                .filter(key -> !key.functional()
                        && key.columns().stream()
                                .noneMatch(column -> columns.get(column).nullable()))
                .findFirst();
    }
}
