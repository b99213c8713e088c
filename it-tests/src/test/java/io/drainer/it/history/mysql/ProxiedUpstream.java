package io.drainer.it.history.mysql;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.history.HistoryUpstream;
import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.spi.Source;
import java.sql.SQLException;
import java.util.List;

/** A new database on a real server, read by the real source. */
final class ProxiedUpstream extends ProxiedServer implements HistoryUpstream {
    private final Position start;

    ProxiedUpstream(MySqlServer server, String database) throws SQLException {
        super(server, database);
        // In a file of its own, because the server reads a file from its beginning to find a GTID.
        execute("FLUSH BINARY LOGS");
        this.start = executed();
    }

    private Position executed() {
        return Position.parse(
                query("SELECT @@GLOBAL.gtid_executed", row -> row.getString(1)).get(0));
    }

    @Override
    public Source newSource() {
        return new MySqlSource(new MySqlSourceSettings(proxy.endpoint(), new MySqlSourceSettings.Start.At(start)));
    }

    @Override
    public Position createTable(TableName table) {
        execute("CREATE TABLE " + table + " " + COLUMNS);
        return executed();
    }

    @Override
    public Position dropTable(TableName table) {
        execute("DROP TABLE " + table);
        return executed();
    }

    @Override
    public Position commit(List<Change> changes) {
        execute("BEGIN");
        for (Change change : changes) {
            if (change.before() == null) {
                execute("INSERT INTO %s VALUES (%d, %d)".formatted(change.table(), change.id(), change.after()));
            } else if (change.after() == null) {
                execute("DELETE FROM %s WHERE id = %d".formatted(change.table(), change.id()));
            } else {
                execute("UPDATE %s SET n = %d WHERE id = %d".formatted(change.table(), change.after(), change.id()));
            }
        }
        execute("COMMIT");
        return executed();
    }
}
