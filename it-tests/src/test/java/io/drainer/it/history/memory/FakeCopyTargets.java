package io.drainer.it.history.memory;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.copy.CopyTargets;
import io.drainer.spi.copy.TargetCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The fake downstream, as a copy prepares its tables. */
record FakeCopyTargets(FakeDownstream server) implements CopyTargets {
    @Override
    public TargetCatalog catalog() {
        return new Targets();
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return List.of(FakeCatalog.sql("DROP TABLE " + name));
    }

    @Override
    public Entry.Sql collating(String database, String collation) {
        throw new AssertionError("no history has routines");
    }

    @Override
    public boolean lacksConnections(Throwable failure) {
        return false;
    }

    private final class Targets extends FakeCatalog implements TargetCatalog {
        Targets() {
            super(server, server.tables);
        }

        @Override
        public boolean hasRows(TableName table) {
            return !read().getOrDefault(table, Map.of()).isEmpty();
        }

        @Override
        public Optional<TableDefinition> definition(TableName table) {
            return Optional.of(table).filter(read()::containsKey).map(FakeCatalog::definitionOf);
        }

        @Override
        public TableDefinition comparable(TableDefinition table) {
            return table;
        }

        @Override
        public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
            return List.of(sql("DROP TABLE " + spelling), creationOf(spelling));
        }

        @Override
        public boolean hasImplicitIndexes() {
            return false;
        }
    }
}
