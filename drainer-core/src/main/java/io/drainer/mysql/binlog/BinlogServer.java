package io.drainer.mysql.binlog;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.MoreExecutors;
import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.protocol.a.NativeProtocol;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.UpstreamLookups.PresentTable;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.ServerVersion;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.SessionZone;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a MySQL server that we support, and what it can be asked about its binlog. */
final class BinlogServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BinlogServer.class);

    private final String name;
    private final Connection connection;

    /** A binlog file that the server still has. */
    record BinlogFile(String name, long size) {
        BinlogOffset start() {
            return new BinlogOffset(name, BinlogOffset.FIRST_EVENT);
        }
    }

    private BinlogServer(String name, Connection connection) {
        this.name = name;
        this.connection = connection;
    }

    static BinlogServer connect(Endpoint endpoint) {
        String name = "the upstream " + endpoint.address();
        BinlogServer upstream;
        try {
            upstream = new BinlogServer(name, Connections.open(endpoint));
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
        try {
            upstream.version().requireSupported(name);
            upstream.requireBinlog();
            return upstream;
        } catch (RuntimeException e) {
            upstream.close();
            throw e;
        }
    }

    private ServerVersion version() {
        return new ServerVersion(text("SELECT VERSION()"));
    }

    private void requireBinlog() {
        if (!text("SELECT @@GLOBAL.log_bin").equals("1")) {
            throw new DrainerException(
                    ErrorCode.CHECK_FAILED,
                    name + " writes no binlog",
                    "remove skip-log-bin and disable-log-bin from its options, and restart it");
        }
    }

    /** Such as "the upstream 10.0.0.5:3306". */
    String name() {
        return name;
    }

    String uuid() {
        return text("SELECT @@GLOBAL.server_uuid");
    }

    long serverId() {
        return Long.parseLong(text("SELECT @@GLOBAL.server_id"));
    }

    String gtidMode() {
        return text("SELECT @@GLOBAL.gtid_mode");
    }

    /** Since 9.6, MySQL logs the rows that a cascade changes, unless it is told not to. */
    boolean logsCascades() {
        return list("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                .contains("OFF");
    }

    GtidSet executed() {
        return GtidSet.parse(text("SELECT @@GLOBAL.gtid_executed"));
    }

    GtidSet purged() {
        return GtidSet.parse(text("SELECT @@GLOBAL.gtid_purged"));
    }

    /** Oldest first. */
    List<BinlogFile> files() {
        return list("SHOW BINARY LOGS", row -> new BinlogFile(row.getString(1), row.getLong(2)));
    }

    BinlogOffset end() {
        return list(version().binlogStatusQuery(), row -> new BinlogOffset(row.getString(1), row.getLong(2)))
                .get(0);
    }

    List<TableName> tables() {
        return list("""
                SELECT table_schema, table_name FROM information_schema.tables
                WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
                """, row -> new TableName(row.getString(1), row.getString(2)));
    }

    Map<String, String> ddlGlobals() {
        return ImmutableMap.copyOf(list("""
                SHOW GLOBAL VARIABLES WHERE Variable_name IN
                ('lower_case_table_names', 'default_storage_engine', 'div_precision_increment', 'default_week_format')
                """, row -> Map.entry(row.getString(1), row.getString(2))));
    }

    /** Empty if there is no such table, or we may not see it. */
    Optional<PresentTable> table(TableName table) {
        String query = """
                SELECT engine, table_collation, default_collation_name
                FROM information_schema.tables JOIN information_schema.schemata ON schema_name = table_schema
                WHERE table_schema = ? AND table_name = ? AND table_type = 'BASE TABLE' AND engine IS NOT NULL
                """;
        return list(
                        query,
                        row -> new PresentTable(row.getString(1), row.getString(2), row.getString(3)),
                        table.schema(),
                        table.table())
                .stream()
                .findFirst();
    }

    Optional<String> definition(TableName table) {
        try {
            return Queries.list(connection, "SHOW CREATE TABLE " + SqlText.quote(table), row -> row.getString(2))
                    .stream()
                    .findFirst();
        } catch (SQLException e) {
            if (SqlFailures.isOutage(e)) {
                throw SqlFailures.translate(name, e);
            }
            return Optional.empty();
        }
    }

    /** The offset of the server's system time zone at a Unix time, such as {@code -03:30}. */
    String systemZoneAt(long seconds) {
        execute("SET SESSION time_zone = 'SYSTEM'");
        long local = Long.parseLong(text("SELECT TIMESTAMPDIFF(SECOND, '1970-01-01', FROM_UNIXTIME(" + seconds + "))"));
        long minutes = Math.round((local - seconds) / 60.0);
        return String.format(
                Locale.ROOT, "%s%02d:%02d", minutes < 0 ? "-" : "+", Math.abs(minutes) / 60, Math.abs(minutes) % 60);
    }

    Optional<String> systemZoneName() {
        execute("SET SESSION time_zone = 'SYSTEM'");
        try {
            return SessionZone.identify(connection);
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
    }

    void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
    }

    /**
     * The socket under this connection, with its TLS. JDBC has no call for a binlog dump. Borrowing the driver's socket
     * gives a dump the same login and certificate checks as every other connection, and the very server that was just
     * examined, whatever the address resolves to next.
     */
    Socket socket() throws IOException {
        try {
            NativeSession session =
                    (NativeSession) connection.unwrap(JdbcConnection.class).getSession();
            NativeProtocol protocol = session == null ? null : session.getProtocol();
            Socket socket =
                    protocol == null ? null : protocol.getSocketConnection().getMysqlSocket();
            if (socket == null) {
                throw new IOException("the connection is closed");
            }
            return socket;
        } catch (SQLException e) {
            throw new IOException("the connection is closed", e);
        }
    }

    private String text(String sql) {
        return list(sql, row -> row.getString(1)).get(0);
    }

    private <T> List<T> list(String sql, Queries.RowReader<T> reader, Object... parameters) {
        try {
            return Queries.list(connection, sql, reader, parameters);
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
    }

    /** Says goodbye first, so that the server counts no aborted connection. Not for a connection that was dumped on. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Could not close a connection to {}", name, e);
        }
    }

    /** Drops the connection at once, from any thread. */
    void abort() {
        try {
            // Closing a TLS socket that has a read timeout waits that long for one more byte from the server.
            socket().setSoTimeout(0);
        } catch (IOException alreadyClosed) {
            LOG.trace("A connection to {} was closed before it was dropped", name, alreadyClosed);
        }
        try {
            connection.abort(MoreExecutors.directExecutor());
        } catch (SQLException e) {
            LOG.debug("Could not drop a connection to {}", name, e);
        }
    }
}
