package io.drainer.model.table;

import io.drainer.checkpoint.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A table that is no view.
 *
 * @param uniqueKeys the primary key first
 * @param hiddenColumns how many columns the server keeps, after the others, for functional indexes and long unique keys
 */
public record TableDefinition(
        TableName name,
        String engine,
        List<ColumnDefinition> columns,
        List<UniqueKey> uniqueKeys,
        int hiddenColumns,
        TableKind kind) {
    public TableDefinition(
            TableName name,
            String engine,
            List<ColumnDefinition> columns,
            List<UniqueKey> uniqueKeys,
            int hiddenColumns) {
        this(name, engine, columns, uniqueKeys, hiddenColumns, TableKind.BASE);
    }

    public TableDefinition {
        columns = List.copyOf(columns);
        uniqueKeys = List.copyOf(uniqueKeys);
    }

    public TableDefinition named(TableName other) {
        return new TableDefinition(other, engine, columns, uniqueKeys, hiddenColumns, kind);
    }

    public TableDefinition withColumns(List<ColumnDefinition> others) {
        return new TableDefinition(name, engine, others, uniqueKeys, hiddenColumns, kind);
    }

    public Engine storage() {
        return Engine.named(engine);
    }

    /** No change of a sequence is rolled back, whatever its engine. */
    public boolean transactional() {
        return kind != TableKind.SEQUENCE && storage() == Engine.TRANSACTIONAL;
    }

    /** The first key that tells every row from every other, and a visible one if there is any; empty for a keyless table. */
    public Optional<UniqueKey> identity() {
        return uniqueKeys.stream()
                .filter(key -> !key.functional()
                        && !key.hashed()
                        && key.columns().stream()
                                .noneMatch(column -> columns.get(column).nullable()))
                .min(Comparator.comparing(key -> !key.visible()));
    }
}
