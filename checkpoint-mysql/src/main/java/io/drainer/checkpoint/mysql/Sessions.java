package io.drainer.checkpoint.mysql;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.StoreContext;
import io.drainer.checkpoint.backend.Backends;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;

/**
 * Runs work on a few autocommit connections, which it keeps between calls. The caller's own thread logs in, so it learns
 * at once why that fails, and when it works again. A pool that logs in in the background tells of neither in time.
 */
final class Sessions implements AutoCloseable {
    // Strict mode makes a claim without a lease fail. Short lock waits turn a locked server into a prompt outage. MySQL
    // and MariaDB each run one of the two comments.
    private static final String SETTINGS = """
            SET SESSION autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
                lock_wait_timeout = 2, innodb_lock_wait_timeout = 2, sql_select_limit = 18446744073709551615,
                sql_big_selects = 1, sql_safe_updates = 0, completion_type = 'NO_CHAIN'
                /*!50708 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */
            """;

    private static final int MOST_CONNECTIONS = 4;
    private static final int COLLISION_ATTEMPTS = 10;
    private static final int PING_SECONDS = 3;
    private static final Duration PING_AFTER = Duration.ofMillis(500);
    private static final Duration TURN_TIMEOUT = Duration.ofSeconds(15);

    /** May be run again after one of its statements was rolled back. */
    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    interface Action {
        void run(Connection connection) throws SQLException;
    }

    private record Idle(Connection connection, Stopwatch unused) {}

    private final StoreContext.SqlServer server;
    private final String location;
    private final Semaphore turns = new Semaphore(MOST_CONNECTIONS);
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    Sessions(StoreContext.SqlServer server, String location) {
        this.server = server;
        this.location = location;
    }

    void run(Action action) {
        call(connection -> {
            action.run(connection);
            return true;
        });
    }

    @CanIgnoreReturnValue
    <T> T call(Work<T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return callOnce(work);
            } catch (SQLException e) {
                if (!Failures.isCollision(e) || attempt == COLLISION_ATTEMPTS) {
                    // The others are probably dead too, or lead to a former primary that is now read-only.
                    closeIdle();
                    throw Failures.translate(location, e);
                }
            }
            Backends.pauseAfterCollision(attempt);
        }
    }

    private <T> T callOnce(Work<T> work) throws SQLException {
        if (closed || !Uninterruptibles.tryAcquireUninterruptibly(turns, TURN_TIMEOUT)) {
            throw new SQLTransientConnectionException(
                    closed ? "it has been closed" : "no connection within " + TURN_TIMEOUT.toSeconds() + " s");
        }
        try {
            Connection connection = borrow();
            try {
                return work.run(connection);
            } finally {
                idle.push(new Idle(connection, Stopwatch.createStarted()));
            }
        } finally {
            turns.release();
            if (closed) {
                closeIdle();
            }
        }
    }

    private Connection borrow() throws SQLException {
        Idle last = idle.poll();
        if (last != null) {
            if (last.unused().elapsed().compareTo(PING_AFTER) < 0
                    || last.connection().isValid(PING_SECONDS)) {
                return last.connection();
            }
            closeQuietly(last.connection());
            closeIdle();
        }
        Connection connection = server.connect();
        try {
            Jdbc.update(connection, SETTINGS);
            // Servers name the variable behind this differently.
            Jdbc.update(connection, "SET SESSION TRANSACTION READ WRITE");
            // At lower levels a subquery locks nothing, and the lease could end while a claim is written under it.
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            return connection;
        } catch (SQLException e) {
            closeQuietly(connection);
            throw e;
        }
    }

    private void closeIdle() {
        for (Idle next = idle.poll(); next != null; next = idle.poll()) {
            closeQuietly(next.connection());
        }
    }

    private static void closeQuietly(Connection connection) {
        try {
            connection.close();
        } catch (SQLException dead) {
            // It holds no transaction, so nothing is lost with it.
        }
    }

    @Override
    public void close() {
        closed = true;
        closeIdle();
    }
}
