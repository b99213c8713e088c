package io.drainer.copy;

import com.google.common.collect.ImmutableSet;
import io.drainer.catalog.Catalog;
import io.drainer.catalog.ForeignKey;
import io.drainer.change.Progress;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import io.drainer.source.mysql.ServerVersion;
import io.drainer.sql.Connections;
import io.drainer.sql.Endpoint;
import io.drainer.sql.Queries;
import io.drainer.sql.RawConnection;
import io.drainer.sql.SqlFailures;
import io.drainer.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to either side, and the questions that a copy asks there. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    /** Errors that mean only that a table is in use, or has changed or gone since it was listed. */
    private static final Set<Integer> CONTENDED = Set.of(1049, 1146, 1205, 1213, 1305, 1347, 1412, 1539);

    /** No wait for a lock lasts long, and values come as the bytes that are stored. */
    private static final String READING =
            "SET SESSION lock_wait_timeout = 1, sql_mode = '', character_set_results = NULL, wait_timeout = 2147483";

    /** An attempt met other work on the upstream, and is to be made again. */
    static final class Contention extends RuntimeException {
        Contention(String why) {
            super(why);
        }
    }

    /** {@code rows} is an estimate. */
    record Table(TableName name, boolean isView, boolean hasSnapshots, long rows) {}

    /** Work on the connection itself. */
    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    private final String name;
    private final Connection connection;

    private Server(String name, Endpoint endpoint) {
        this.name = name;
        try {
            // A scan may run long between rows. Keep-alive probes are what ends a dead link here.
            this.connection = Connections.open(
                    endpoint,
                    Map.of(
                            "socketTimeout",
                            "600000",
                            "maxAllowedPacket",
                            Integer.toString(1 << 30),
                            "netTimeoutForStreamingResults",
                            "86400"));
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
    }

    static Server upstream(Endpoint endpoint) {
        Server server = new Server("the upstream " + endpoint.address(), endpoint);
        try {
            server.execute(READING);
            return server;
        } catch (RuntimeException e) {
            server.abort();
            throw e;
        }
    }

    static Server downstream(Endpoint endpoint) {
        return new Server("the downstream " + endpoint.address(), endpoint);
    }

    List<String> databases() {
        return list("SELECT schema_name FROM information_schema.schemata", row -> row.getString(1));
    }

    List<Table> tables() {
        return list(
                """
                SELECT table_schema, table_name, table_type, engine, table_rows FROM information_schema.tables
                WHERE LOWER(table_schema) NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema', 'metrics_schema')""",
                row -> new Table(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3).equals("VIEW"),
                        "InnoDB".equals(row.getString(4)),
                        row.getLong(5)));
    }

    /** Without the statistics of {@link #tables}, which can take long. */
    Set<TableName> tableNames() {
        return ImmutableSet.copyOf(list(
                "SELECT table_schema, table_name FROM information_schema.tables",
                row -> new TableName(row.getString(1), row.getString(2))));
    }

    List<ForeignKey> foreignKeys() {
        return call(open -> new Catalog(open).foreignKeys());
    }

    boolean hasRows(TableName table) {
        return !list("SELECT 1 FROM " + SqlText.quote(table) + " LIMIT 1", row -> true)
                .isEmpty();
    }

    /** Takes the table's shared metadata lock, which keeps DDL off it until the transaction ends. */
    void touch(TableName table) {
        execute("SELECT 1 FROM " + SqlText.quote(table) + " LIMIT 0");
    }

    String uuid() {
        return text("SELECT @@GLOBAL.server_uuid");
    }

    /** The end of the binlog, which must not be behind the node: a copy from before its position would miss changes. */
    Position position(Progress node) {
        Position head = node.position() instanceof GtidSet
                ? GtidSet.parse(text("SELECT @@GLOBAL.gtid_executed"))
                : call(Server::binlogEnd);
        if (!head.covers(node.position())
                || (head instanceof BinlogOffset
                        && !node.upstreamId().isEmpty()
                        && !node.upstreamId().equals(uuid()))) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s stands at %s, which does not continue the node's position %s, so no table can be copied from it"
                            .formatted(name, head, node.position()),
                    "point [source] at the server that the node follows, or let this one catch up");
        }
        return head;
    }

    private static Position binlogEnd(Connection connection) throws SQLException {
        ServerVersion version = new ServerVersion(connection.getMetaData().getDatabaseProductVersion());
        return Queries.<Position>list(
                        connection,
                        version.binlogStatusQuery(),
                        row -> new BinlogOffset(row.getString(1), row.getLong(2)))
                .get(0);
    }

    void execute(String sql) {
        var unused = call(open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    private String text(String sql) {
        return list(sql, row -> row.getString(1)).get(0);
    }

    <T> List<T> list(String sql, Queries.RowReader<T> reader, Object... parameters) {
        return call(open -> Queries.list(open, sql, reader, parameters));
    }

    <T> T call(Call<T> call) {
        try {
            return call.on(connection);
        } catch (SQLException e) {
            throw CONTENDED.contains(e.getErrorCode())
                    ? new Contention(SqlFailures.describe(e))
                    : SqlFailures.translate(name, e);
        }
    }

    /** Drops the connection at once, from any thread. */
    void abort() {
        RawConnection.abort(connection);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Could not close a connection to {}", name, e);
        }
    }
}
