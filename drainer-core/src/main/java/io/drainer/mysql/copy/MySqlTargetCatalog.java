package io.drainer.mysql.copy;

import io.drainer.model.table.TableKind;
import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.copy.TargetCatalog;
import java.util.List;

/** Reads the tables that a copy finds in MySQL or TiDB. */
public final class MySqlTargetCatalog extends MySqlCopyCatalog implements TargetCatalog {
    public MySqlTargetCatalog(Endpoint endpoint) {
        super(Session.open("downstream", endpoint, Purpose.COPY_TARGET));
    }

    @Override
    public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
        if (table.storage() == Engine.ARCHIVE) {
            return remaking(table, spelling);
        }
        // TRUNCATE would empty the tables whose rows a MERGE or FEDERATED table shows. A sequence's row is replaced.
        return table.storage().holdsRows() && table.kind() != TableKind.SEQUENCE
                ? List.of(sql.statement("TRUNCATE TABLE " + SqlText.quote(spelling)))
                : List.of();
    }

    /** An ARCHIVE table cannot be truncated, so it is made anew as it is. */
    private List<Entry.Sql> remaking(TableDefinition table, TableName spelling) {
        server.execute("SET character_set_results = NULL");
        PrintedTable printed = printed(table.name());
        if (!printed.hasNextNumber() && !hasRows(table.name())) {
            return List.of();
        }
        PrintedTable exact = new ExactColumns(server, table.name(), table).corrected(printed);
        return ImmutableList.<Entry.Sql>builder()
                .addAll(PrintedSql.removal(table.name()))
                .add(sql.table(spelling, exact.withoutNextNumber().named(spelling)))
                .build();
    }

    /** TiDB has its own names for foreign keys, and no index of it gives way to another. */
    @Override
    public boolean hasImplicitIndexes() {
        return server.has(Trait.INNODB_FOREIGN_KEYS);
    }
}
