package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;

/** Asks a downstream what it holds now. */
public interface TableLookup {
    TableLookup EMPTY = new Empty();

    /** Whether there is a table or a view of this name. */
    boolean exists(TableName table);

    Optional<TableDefinition> definitionOf(TableName table);

    /** Whether the table has a foreign key or a CHECK of this name. */
    boolean hasConstraint(TableName table, String name);

    boolean hasIndex(TableName table, String name);

    /** With the names that the tables are {@linkplain Downstream#claimName claimed} under. */
    List<ForeignKey> foreignKeys();

    /** A downstream that holds nothing. */
    class Empty implements TableLookup {
        @Override
        public boolean exists(TableName table) {
            return false;
        }

        @Override
        public Optional<TableDefinition> definitionOf(TableName table) {
            return Optional.empty();
        }

        @Override
        public boolean hasConstraint(TableName table, String name) {
            return false;
        }

        @Override
        public boolean hasIndex(TableName table, String name) {
            return false;
        }

        @Override
        public List<ForeignKey> foreignKeys() {
            return List.of();
        }
    }
}
