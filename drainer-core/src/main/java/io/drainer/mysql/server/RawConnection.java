package io.drainer.mysql.server;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/**
 * A connection that sends {@link SqlText} byte for byte, several statements at a time, and waits as long as they take.
 * The driver is told that statements are ISO-8859-1, which maps characters to bytes one to one; the server is told that
 * they are utf8mb4.
 */
public final class RawConnection implements AutoCloseable {
    private final Connection connection;
    private long calls;
    private volatile long pendingCall;

    private RawConnection(Connection connection) {
        this.connection = connection;
    }

    public static RawConnection open(Endpoint endpoint) throws SQLException {
        Connection connection = Connections.open(
                endpoint,
                Map.of(
                        "characterEncoding", "ISO-8859-1",
                        "characterSetResults", "UTF-8",
                        "allowMultiQueries", "true",
                        "jdbcCompliantTruncation", "false",
                        "maxAllowedPacket", Integer.toString(1 << 30)));
        try {
            RawConnection raw = new RawConnection(connection);
            raw.execute("SET NAMES utf8mb4");
            return raw;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @CanIgnoreReturnValue
    public long[] execute(String sql) throws SQLException {
        return execute(SqlText.of(sql));
    }

    /** Returns how many rows each statement matched, or -1 for one that gave a result set. */
    @CanIgnoreReturnValue
    public long[] execute(SqlText sql) throws SQLException {
        return call(statement -> {
            LongStream.Builder counts = LongStream.builder();
            boolean hasRows = statement.execute(sql.asLatin1());
            while (hasRows || statement.getLargeUpdateCount() != -1) {
                counts.add(statement.getLargeUpdateCount());
                hasRows = statement.getMoreResults();
            }
            return counts.build().toArray();
        });
    }

    /** Runs one query. */
    public <T> List<T> list(SqlText sql, Queries.RowReader<T> reader) throws SQLException {
        return call(statement -> Queries.readAll(statement.executeQuery(sql.asLatin1()), reader));
    }

    private interface Call<T> {
        T through(Statement statement) throws SQLException;
    }

    private <T> T call(Call<T> call) throws SQLException {
        int timeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(MoreExecutors.directExecutor(), 0);
        pendingCall = ++calls;
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return call.through(statement);
        } finally {
            pendingCall = 0;
            if (!connection.isClosed()) {
                connection.setNetworkTimeout(MoreExecutors.directExecutor(), timeout);
            }
        }
    }

    /** The number of the call that is waiting for the server, or 0. For another thread to see whether it is stuck. */
    public long pendingCall() {
        return pendingCall;
    }

    /** The connection itself, for short statements in ASCII. */
    public Connection jdbc() {
        return connection;
    }

    /** Drops the connection at once, from any thread. The server rolls back what is open. */
    @Override
    public void close() {
        abort(connection);
    }

    /** Drops any connection at once, from any thread. */
    public static void abort(Connection connection) {
        try {
            connection.abort(MoreExecutors.directExecutor());
        } catch (SQLException e) {
            LoggerFactory.getLogger(RawConnection.class).debug("Could not close a connection", e);
        }
    }
}
