package io.drainer.checkpoint.mysql;

import io.drainer.checkpoint.StoreContext;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens the store's connections, and remembers whether the last attempt failed. */
final class SessionSource implements DataSource {
    // Strict mode makes a claim without a lease fail. Short lock waits turn a locked server into a prompt outage.
    private static final String SETTINGS = """
            SET SESSION autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
                lock_wait_timeout = 2, innodb_lock_wait_timeout = 2, sql_select_limit = 18446744073709551615,
                sql_big_selects = 1, sql_safe_updates = 0, max_execution_time = 0, completion_type = 'NO_CHAIN',
                transaction_read_only = 0
            """;

    private final StoreContext.SqlServer server;
    private volatile boolean failing;
    private volatile int loginTimeout;

    SessionSource(StoreContext.SqlServer server) {
        this.server = server;
    }

    boolean isFailing() {
        return failing;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            Connection connection = configure(server.connect());
            failing = false;
            return connection;
        } catch (SQLException | RuntimeException e) {
            failing = true;
            throw e;
        }
    }

    private static Connection configure(Connection connection) throws SQLException {
        try {
            Sql.update(connection, SETTINGS);
            // At lower levels a subquery locks nothing, and the lease could end while a claim is written under it.
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("the engine chooses the account");
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeout;
    }

    /** The engine's own timeout applies to logins. The pool reads this back as its patience when it closes. */
    @Override
    public void setLoginTimeout(int seconds) {
        loginTimeout = seconds;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter writer) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLException("not a wrapper");
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
