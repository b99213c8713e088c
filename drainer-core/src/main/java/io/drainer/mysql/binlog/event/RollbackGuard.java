package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Stops at a rollback over rows that it did not take back. A server logs the rows of tables that cannot roll back as
 * transactions of their own. But a MariaDB replica keeps together all that came under one GTID, so where its primary logs
 * statements, such rows stand among the others. The binlog does not tell them apart, and only the present engine of a table
 * can be asked for, which is too little to apply them by. One instance serves one transaction.
 */
final class RollbackGuard implements EntryOutput {
    private final UpstreamLookups upstream;
    private final EntryOutput next;
    /** For each table, the mark before its last rows. */
    private final Map<TableName, Long> written = new LinkedHashMap<>();

    RollbackGuard(UpstreamLookups upstream, EntryOutput next) {
        this.upstream = upstream;
        this.next = next;
    }

    @Override
    public void write(Entry entry) {
        if (entry instanceof Entry.Rows rows) {
            written.put(rows.table().name(), next.mark());
        }
        next.write(entry);
    }

    @Override
    public long mark() {
        return next.mark();
    }

    @Override
    public void rewind(long mark) {
        written.forEach((table, last) -> {
            if (last >= mark) {
                requireRollsBack(table);
            }
        });
        written.values().removeIf(last -> last >= mark);
        next.rewind(mark);
    }

    private void requireRollsBack(TableName table) {
        // A table that the upstream does not show may have been renamed since, or be hidden from this account.
        Optional<String> engine = upstream.table(table).map(TableFacts.Storage::engine);
        if (engine.map(Engine::named).orElse(null) != Engine.TRANSACTIONAL) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the upstream, as a replica, logged a rollback over rows of "
                            + engine.map(name -> "the %s table %s, which cannot roll back".formatted(name, table))
                                    .orElse("table %s, whose engine it does not show".formatted(table)),
                    "set binlog_format=ROW on its primary. Pass over this transaction with `drainer skip`, then bring"
                            + " in its rows with `drainer recopy` of the tables that it wrote");
        }
    }
}
