package io.drainer.mysql.sink;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** Finds the MEMORY tables that a restart of the downstream may have emptied. */
record MemoryTables(Connection connection, Catalog catalog) {
    /** See {@link io.drainer.spi.TableConnection#emptiedSince}. */
    Set<TableName> emptiedSince(Instant time, Set<TableName> among) throws SQLException {
        Set<TableName> emptied = new HashSet<>();
        if (startedAfter(time)) {
            for (TableName table : Queries.list(
                    connection,
                    "SELECT table_schema, table_name FROM information_schema.tables WHERE engine = 'MEMORY'",
                    row -> catalog.fold(new TableName(row.getString(1), row.getString(2))))) {
                if (among.contains(table) && isEmpty(table)) {
                    emptied.add(table);
                }
            }
        }
        return emptied;
    }

    /** The uptime is in whole seconds, so this errs towards a later start. */
    private boolean startedAfter(Instant time) throws SQLException {
        long uptime = Queries.list(connection, "SHOW GLOBAL STATUS LIKE 'Uptime'", row -> row.getLong(2))
                .get(0);
        return Instant.now().minusSeconds(uptime - 1).isAfter(time);
    }

    private boolean isEmpty(TableName table) throws SQLException {
        return Queries.text(connection, "SELECT 1 FROM " + SqlText.quote(table) + " LIMIT 1")
                .isEmpty();
    }
}
