package io.drainer.mysql.sink;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** Finds the MEMORY tables that a restart of the downstream may have emptied. */
record MemoryTables(Session session) {
    /** See {@link io.drainer.spi.TableConnection#emptiedSince}. */
    Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        Set<TableName> emptied = new HashSet<>();
        if (startedAfter(time)) {
            for (TableName table : session.list(
                    "SELECT table_schema, table_name FROM information_schema.tables WHERE engine = 'MEMORY'",
                    row -> session.fold(new TableName(row.getString(1), row.getString(2))))) {
                if (among.contains(table) && !new Catalog(session).hasRows(table)) {
                    emptied.add(table);
                }
            }
        }
        return emptied;
    }

    /** The uptime is in whole seconds, so this errs towards a later start. */
    private boolean startedAfter(Instant time) {
        long uptime = session.list("SHOW GLOBAL STATUS LIKE 'Uptime'", row -> row.getLong(2))
                .get(0);
        return Instant.now().minusSeconds(uptime - 1).isAfter(time);
    }
}
