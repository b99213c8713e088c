package io.drainer.engine.copy;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.ServerVersion;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to either side, and the questions that a copy asks there. */
final class CopyServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CopyServer.class);

    static final String EXECUTED_GTIDS = "SELECT @@GLOBAL.gtid_executed";

    private static final int BROKEN_MERGE_TABLE = 1168;

    /** Errors that mean only that a table is in use, or has changed or gone since it was listed. */
    private static final Set<Integer> CONTENDED =
            Set.of(1049, 1146, BROKEN_MERGE_TABLE, 1205, 1213, 1305, 1347, 1412, 1539);

    /** The server, or the account, has all the connections that it may have. */
    private static final Set<Integer> NO_MORE_CONNECTIONS = Set.of(1040, 1203, 1226);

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
    record Table(TableName name, boolean isView, String engine, long rows) {
        boolean holdsRows() {
            return Engine.named(engine).holdsRows();
        }

        boolean isMerge() {
            return Engine.named(engine) == Engine.MERGE;
        }

        boolean hasSnapshots() {
            return engine.equals("InnoDB");
        }

        boolean needsLockWhileRead() {
            return holdsRows() && !hasSnapshots();
        }
    }

    /** Work on the connection itself. */
    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    private final String name;
    private final Connection connection;

    private CopyServer(String name, Endpoint endpoint) {
        this.name = name;
        try {
            // A scan may run long between rows. Keep-alive probes are what ends a dead link here.
            this.connection = Connections.open(
                    endpoint,
                    Map.of(
                            "allowMultiQueries",
                            "true",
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

    static CopyServer upstream(Endpoint endpoint) {
        CopyServer server = new CopyServer("the upstream " + endpoint.address(), endpoint);
        try {
            server.execute(READING);
            return server;
        } catch (RuntimeException e) {
            server.abort();
            throw e;
        }
    }

    static CopyServer downstream(Endpoint endpoint) {
        return new CopyServer("the downstream " + endpoint.address(), endpoint);
    }

    /** Whether this failure comes of a connection that was refused because there are too many. */
    static boolean lacksConnections(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause ->
                        cause instanceof SQLException refusal && NO_MORE_CONNECTIONS.contains(refusal.getErrorCode()));
    }

    /** How many connections the account may have at once. */
    int connectionLimit() {
        int limit = isTidb() ? 0 : Integer.parseInt(text("SELECT @@max_user_connections"));
        return limit == 0 ? Integer.MAX_VALUE : limit;
    }

    boolean isTidb() {
        return call(Connections::isTidb);
    }

    boolean logsCascades() {
        return list("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                .contains("OFF");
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
                        Strings.nullToEmpty(row.getString(4)),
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

    /** The bytes of SHOW CREATE TABLE. Not all of them need be UTF-8. */
    PrintedTable printed(TableName table) {
        return first("SHOW CREATE TABLE " + SqlText.quote(table), CopyServer::printed);
    }

    private static PrintedTable printed(ResultSet row) throws SQLException {
        return new PrintedTable(row.getBytes(2));
    }

    /** Empty if the server cannot open this MERGE table, because a member is missing or differs from it. */
    Optional<List<TableName>> members(TableName merge) {
        return firstUnless(BROKEN_MERGE_TABLE, "SHOW CREATE TABLE " + SqlText.quote(merge), CopyServer::printed)
                .map(printed -> printed.union(merge.schema()));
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

    /** The end of the binlog, in the form of the node's position. */
    Position position(Progress node) {
        return continuing(node, node.position() instanceof GtidSet ? GtidSet.parse(text(EXECUTED_GTIDS)) : binlogEnd());
    }

    /** Refuses a position of this server that is behind the node: a copy from there would miss changes. */
    Position continuing(Progress node, Position head) {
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

    BinlogOffset binlogEnd() {
        return first(binlogStatusQuery(), row -> new BinlogOffset(row.getString(1), row.getLong(2)));
    }

    String binlogStatusQuery() {
        return call(open -> new ServerVersion(open.getMetaData().getDatabaseProductVersion()))
                .binlogStatusQuery();
    }

    void execute(String sql) {
        var unused = call(open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    String text(String sql) {
        return list(sql, row -> row.getString(1)).get(0);
    }

    <T> List<T> list(String sql, Queries.RowReader<T> reader, Object... parameters) {
        return call(open -> Queries.list(open, sql, reader, parameters));
    }

    /** The first row of an answer that has one for as long as its subject exists. */
    <T> T first(String sql, Queries.RowReader<T> reader, Object... parameters) {
        return list(sql, reader, parameters).stream().findFirst().orElseThrow(() -> new Contention("it was dropped"));
    }

    <T> Optional<T> firstUnless(int error, String sql, Queries.RowReader<T> reader) {
        return unless(error, open -> Queries.list(open, sql, reader).get(0));
    }

    /** Empty if the server answers with this error. */
    <T> Optional<T> unless(int error, Call<T> call) {
        return call(open -> {
            try {
                return Optional.of(call.on(open));
            } catch (SQLException e) {
                if (e.getErrorCode() != error) {
                    throw e;
                }
                return Optional.empty();
            }
        });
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
