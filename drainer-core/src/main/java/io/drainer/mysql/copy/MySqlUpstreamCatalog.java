package io.drainer.mysql.copy;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.spi.copy.ContentionException;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.List;

/** Reads a MySQL upstream outside any snapshot. */
final class MySqlUpstreamCatalog extends MySqlCopyCatalog implements UpstreamCatalog {
    private final Definitions definitions;

    MySqlUpstreamCatalog(Endpoint endpoint) {
        super(Session.open("upstream", endpoint, Purpose.COPY));
        this.definitions = new Definitions(server, catalog);
    }

    @Override
    public Position position(Progress node) {
        return BinlogEnd.read(server, node);
    }

    @Override
    public List<String> databases() {
        return catalog.databases();
    }

    @Override
    public Database database(String name, boolean withPrograms) {
        return definitions.database(name, withPrograms);
    }

    @Override
    public Entry.Sql databaseLike(String name, String model) {
        return definitions.databaseLike(name, model);
    }

    @Override
    public Entry.Sql view(TableName name) {
        return definitions.view(name);
    }

    @Override
    public boolean logsCascades() {
        return catalog.logsCascades();
    }

    @Override
    public boolean logsColumnNames() {
        return catalog.global("binlog_row_metadata").equals("FULL");
    }

    /**
     * DDL waits for a snapshot's read, and every later statement on its table waits for the DDL. So does this probe, which
     * is how an account with no right to see other sessions can tell.
     */
    @Override
    public boolean isAwaited(List<TableName> tables) {
        try {
            MySqlSnapshots.touch(server, tables);
            return false;
        } catch (ContentionException queued) {
            return true;
        }
    }

    @Override
    public void abort() {
        server.abort();
    }
}
