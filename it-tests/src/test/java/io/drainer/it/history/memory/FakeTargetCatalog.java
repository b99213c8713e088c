package io.drainer.it.history.memory;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.copy.TargetCatalog;
import java.util.List;

/** The fake downstream, as a copy prepares its tables. */
final class FakeTargetCatalog extends FakeCatalog implements TargetCatalog {
    FakeTargetCatalog(FakeDownstream server) {
        super(server, server.tables);
    }

    @Override
    public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
        return List.of(sql("DROP TABLE " + spelling), creationOf(spelling));
    }

    @Override
    public Entry.Sql restated(Entry.Sql statement) {
        return statement;
    }

    @Override
    public boolean hasImplicitIndexes() {
        return false;
    }
}
