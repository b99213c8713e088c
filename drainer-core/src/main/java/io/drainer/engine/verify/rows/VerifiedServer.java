package io.drainer.engine.verify.rows;

import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.Unsettled;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.LinkWatchdog;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** A read-only session on one side, set up so that equal values read the same on both. Failures are unchecked. */
public final class VerifiedServer implements AutoCloseable {
    /** Whatever is stored can be named in a query, and no query queues long for a lock. */
    static final String SETTINGS = """
            SET SESSION sql_mode = 'ALLOW_INVALID_DATES', transaction_read_only = ON,
                lock_wait_timeout = 10, net_write_timeout = 600, wait_timeout = 86400""";

    private static final int RESULT_TRUNCATED = 1301;

    /** Work on the connection. */
    public interface Call<T> {
        T on(Connection connection, Catalog catalog) throws SQLException;
    }

    interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    private final String name;
    private final Connection connection;
    private final Catalog catalog;
    private final LinkWatchdog watchdog;
    private long calls;
    private volatile long pendingCall;

    /** {@code role} is "upstream" or "downstream". */
    VerifiedServer(String role, Endpoint endpoint) {
        name = "the %s %s".formatted(role, endpoint.address());
        try {
            connection = Connections.open(endpoint, Map.of("characterEncoding", "UTF-8"));
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        }
        try {
            catalog = new Catalog(connection);
            execute(SETTINGS);
            String id = Queries.text(connection, "SELECT CONNECTION_ID()").orElseThrow();
            // The scan of a keyless table is silent until it ends, so no timeout can tell a dead link.
            connection.setNetworkTimeout(MoreExecutors.directExecutor(), 0);
            watchdog = new LinkWatchdog(endpoint, () -> pendingCall, () -> RawConnection.abort(connection), id, null);
        } catch (SQLException | RuntimeException e) {
            RawConnection.abort(connection);
            throw e instanceof SQLException failure ? SqlFailures.translate(name, failure) : (RuntimeException) e;
        }
    }

    public <T> T call(Call<T> call) {
        pendingCall = ++calls;
        try {
            return call.on(connection, catalog);
        } catch (SQLException e) {
            throw SqlFailures.translate(name, e);
        } finally {
            pendingCall = 0;
        }
    }

    public boolean hasRows(TableName table) {
        return call((open, unused) -> Queries.text(open, "SELECT 1 FROM %s LIMIT 1".formatted(SqlText.quote(table)))
                .isPresent());
    }

    void execute(String sql) {
        var unused = call((open, names) -> {
            try (Statement statement = open.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    /** Streams the rows of a query. */
    void forEach(String sql, RowConsumer consumer) {
        // An expression that outgrows a packet becomes NULL, and would be equal to any other that did.
        for (SQLWarning warning = call((open, unused) -> stream(sql, consumer)).orElse(null);
                warning != null;
                warning = warning.getNextWarning()) {
            if (warning.getErrorCode() == RESULT_TRUNCATED) {
                throw new Unsettled("%s cannot read a value whole: %s".formatted(name, warning.getMessage()));
            }
        }
    }

    private Optional<SQLWarning> stream(String sql, RowConsumer consumer) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE); // the driver's sign to stream
            try (ResultSet row = statement.executeQuery(sql)) {
                while (row.next()) {
                    consumer.accept(row);
                }
            }
            return Optional.ofNullable(statement.getWarnings());
        }
    }

    @Override
    public void close() {
        watchdog.close();
        try {
            connection.close();
        } catch (SQLException e) {
            LoggerFactory.getLogger(VerifiedServer.class).debug("Could not close a connection to {}", name, e);
        }
    }
}
