package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;

/** Asks a downstream what it holds now. The defaults are those of one that holds nothing. */
public interface TableLookup {
    TableLookup EMPTY = new TableLookup() {};

    /** Whether there is a table or a view of this name. */
    default boolean exists(TableName table) {
        return false;
    }

    default Optional<TableDefinition> definitionOf(TableName table) {
        return Optional.empty();
    }

    /** Whether the table has a foreign key or a CHECK of this name. */
    default boolean hasConstraint(TableName table, String name) {
        return false;
    }

    default boolean hasIndex(TableName table, String name) {
        return false;
    }

    /** With the names that the tables are {@linkplain Downstream#claimName claimed} under. */
    default List<ForeignKey> foreignKeys() {
        return List.of();
    }
}
