package io.drainer.mysql.sink;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.TableLookup;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Reads SHOW CREATE TABLE, which MySQL and TiDB print alike, and which follows the server's own rule for letter case. */
record MySqlTableLookup(Connection connection, Catalog catalog, String server) implements TableLookup {
    /** The errors for an unknown database and an unknown table. */
    private static final Set<Integer> MISSING = Set.of(1049, 1146);

    @Override
    public boolean exists(TableName table) {
        return !definition(table).isEmpty();
    }

    @Override
    public Optional<TableDefinition> definitionOf(TableName table) {
        try {
            TableDefinition printed = catalog.table(table).orElse(null);
            return printed == null ? Optional.empty() : Optional.of(catalog.withExactMembers(printed));
        } catch (SQLException e) {
            throw SqlFailures.translate(server, e);
        }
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
        try {
            return catalog.foreignKeys();
        } catch (SQLException e) {
            throw SqlFailures.translate(server, e);
        }
    }

    private boolean declares(TableName table, String words) {
        return definition(table).toLowerCase(Locale.ROOT).contains(words.toLowerCase(Locale.ROOT));
    }

    private String definition(TableName table) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet row = statement.executeQuery("SHOW CREATE TABLE " + SqlText.quote(table));
            return row.next() ? row.getString(2) : "";
        } catch (SQLException e) {
            if (MISSING.contains(e.getErrorCode())) {
                return "";
            }
            throw SqlFailures.translate(server, e);
        }
    }
}
