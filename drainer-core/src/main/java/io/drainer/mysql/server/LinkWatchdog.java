package io.drainer.mysql.server;

import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.model.error.Tasks;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a dead link from a slow statement. No timeout can, since DDL may take hours. So while we wait for an answer,
 * this asks the server, over a new connection, whether it is working for us, and drops our connection if it is not.
 *
 * <p>One login serves all the links that it watches. Lanes are held up together, and a login for each would take the server's
 * last connections just when someone needs one to see why.
 */
final class LinkWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(LinkWatchdog.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    private static final int STRIKES = 3;

    /** A statement and the reading of its answer. */
    interface Exchange<T> {
        T run() throws SQLException;
    }

    private final Endpoint endpoint;
    private final ServerIdentity server;
    private final List<WatchedLink> links = new CopyOnWriteArrayList<>();

    /** Runs while there are links. Guarded by this object's monitor. */
    private @Nullable ScheduledExecutorService timer;

    LinkWatchdog(Endpoint endpoint, ServerIdentity server) {
        this.endpoint = endpoint;
        this.server = server;
    }

    /** @param lock a named lock that the connection holds */
    @SuppressWarnings("FutureReturnValueIgnored") // ended with the last link
    synchronized WatchedLink watch(Connection connection, String connectionId, @Nullable String lock) {
        if (timer == null) {
            timer = Executors.newSingleThreadScheduledExecutor(Tasks.daemons("watchdog"));
            timer.scheduleWithFixedDelay(
                    this::inspect, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
        WatchedLink link = new WatchedLink(connection, connectionId, lock);
        links.add(link);
        return link;
    }

    private synchronized void forget(WatchedLink link) {
        links.remove(link);
        if (links.isEmpty() && timer != null) {
            timer.shutdownNow();
            timer = null;
        }
    }

    /** One round of the timer. */
    void inspect() {
        List<WatchedLink> waiting =
                links.stream().filter(WatchedLink::stillWaits).toList();
        if (!waiting.isEmpty()) {
            List<WatchedLink> unserved = unserved(waiting);
            waiting.forEach(link -> link.judge(!unserved.contains(link)));
        }
    }

    private List<WatchedLink> unserved(List<WatchedLink> waiting) {
        try (Session probe = Session.open("server", endpoint, Purpose.PROBE)) {
            // After a failover, our ids may be other connections' on the new server.
            if (!probe.has(Trait.CLUSTER) && !probe.server().equals(server)) {
                return waiting;
            }
            return waiting.stream().filter(link -> !link.isServed(probe)).toList();
        } catch (RuntimeException e) {
            // A server that refuses us, say for too many connections, is alive.
            return SqlFailure.orThrow(e).isAnswer() ? List.of() : waiting;
        }
    }

    /** One watched connection. Closing it ends the watch, and leaves the connection open. */
    final class WatchedLink implements AutoCloseable {
        private final Connection connection;
        private final String connectionId;
        private final @Nullable String lock;
        private long calls;

        /** The number of the call that is waiting for the server, or 0. The timer's thread reads it. */
        private volatile long pendingCall;

        private long lastSeen;
        private int strikes;

        private WatchedLink(Connection connection, String connectionId, @Nullable String lock) {
            this.connection = connection;
            this.connectionId = connectionId;
            this.lock = lock;
        }

        LinkWatchdog watchdog() {
            return LinkWatchdog.this;
        }

        /** Waits without a timeout. That comes back afterwards, for a checkpoint store that uses the same connection. */
        <T> T await(Exchange<T> exchange) throws SQLException {
            int timeout = connection.getNetworkTimeout();
            connection.setNetworkTimeout(MoreExecutors.directExecutor(), 0);
            long outerCall = pendingCall;
            pendingCall = ++calls;
            try {
                return exchange.run();
            } finally {
                pendingCall = outerCall;
                if (!connection.isClosed()) {
                    connection.setNetworkTimeout(MoreExecutors.directExecutor(), timeout);
                }
            }
        }

        /** Whether it waits for the same answer as in the last round. */
        private boolean stillWaits() {
            long call = pendingCall;
            boolean same = call != 0 && call == lastSeen;
            strikes = same ? strikes : 0;
            lastSeen = call;
            return same;
        }

        private boolean isServed(Session probe) {
            // After a restart, our id may be another connection's. That one does not hold our lock.
            if (lock != null && !probe.findText("SELECT IS_USED_LOCK(?)", lock).equals(Optional.of(connectionId))) {
                return false;
            }
            // Behind a load balancer the probe may reach another server of a cluster than ours.
            String view = probe.has(Trait.CLUSTER) ? "cluster_processlist" : "processlist";
            return probe.exists("SELECT id FROM information_schema." + view + " WHERE id = "
                    + new BigInteger(connectionId) + " AND (command <> 'Sleep' OR state LIKE 'Receiving%')");
        }

        private void judge(boolean served) {
            strikes = served ? 0 : strikes + 1;
            if (strikes >= STRIKES && pendingCall == lastSeen) {
                LOG.warn(
                        "The server {} neither answers nor works on our statement. Dropping the connection.",
                        endpoint.address());
                Connections.drop(connection);
            }
        }

        @Override
        public void close() {
            forget(this);
        }
    }
}
