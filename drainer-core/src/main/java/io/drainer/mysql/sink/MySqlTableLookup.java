package io.drainer.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.TableLookup;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads SHOW CREATE TABLE, which MySQL and TiDB print alike, and which follows the server's own rule for letter case. */
record MySqlTableLookup(Catalog catalog) implements TableLookup {
    @Override
    public boolean exists(TableName table) {
        return !definition(table).isEmpty();
    }

    @Override
    public Optional<TableDefinition> definitionOf(TableName table) {
        return catalog.table(table).map(catalog::withExactMembers);
    }

    @Override
    public boolean hasConstraint(TableName table, String name) {
        return declares(table, "\n  CONSTRAINT " + SqlText.quote(name) + " ");
    }

    @Override
    public boolean hasIndex(TableName table, String name) {
        return declares(table, " KEY " + SqlText.quote(name) + " (");
    }

    @Override
    public List<ForeignKey> foreignKeys() {
        return catalog.foreignKeys();
    }

    private boolean declares(TableName table, String words) {
        return definition(table).toLowerCase(Locale.ROOT).contains(words.toLowerCase(Locale.ROOT));
    }

    private String definition(TableName table) {
        return ServerError.unless(ServerError.MISSING_TABLE, () -> new String(catalog.showCreateTable(table), UTF_8))
                .orElse("");
    }
}
