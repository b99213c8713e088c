package io.drainer.mysql.server;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a dead link from a slow statement. No timeout can, since DDL may take hours. So while we wait for an answer,
 * this asks the server, over a new connection, whether it is working for us, and drops our connection if it is not.
 */
public final class LinkWatchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LinkWatchdog.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    private static final int STRIKES = 3;

    private final Endpoint endpoint;
    private final LongSupplier pendingCall;
    private final Runnable drop;
    private final String connectionId;
    private final @Nullable String lock;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setNameFormat("watchdog").setDaemon(true).build());

    private long lastSeen;
    private int strikes;

    public LinkWatchdog(Endpoint endpoint, RawConnection watched, String connectionId, String lock) {
        this(endpoint, watched::pendingCall, watched::close, connectionId, lock);
    }

    /**
     * @param pendingCall gives the number of the call that is waiting for the server, or 0
     * @param lock a named lock that the connection holds
     */
    @SuppressWarnings("FutureReturnValueIgnored") // ended by close
    public LinkWatchdog(
            Endpoint endpoint, LongSupplier pendingCall, Runnable drop, String connectionId, @Nullable String lock) {
        this.lock = lock;
        this.endpoint = endpoint;
        this.pendingCall = pendingCall;
        this.drop = drop;
        this.connectionId = connectionId;
        timer.scheduleWithFixedDelay(this::inspect, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void inspect() {
        long call = pendingCall.getAsLong();
        strikes = call != 0 && call == lastSeen && !serverIsWorking() ? strikes + 1 : 0;
        lastSeen = call;
        if (strikes >= STRIKES && pendingCall.getAsLong() == call) {
            LOG.warn(
                    "The server {} neither answers nor works on our statement. Dropping the connection.",
                    endpoint.address());
            drop.run();
        }
    }

    private boolean serverIsWorking() {
        try (Connection probe =
                Connections.open(endpoint, Map.of("socketTimeout", Long.toString(INTERVAL.toMillis())))) {
            // Behind a load balancer the probe may reach another TiDB server than ours.
            boolean isTidb = Connections.isTidb(probe);
            String view = isTidb ? "cluster_processlist" : "processlist";
            // After a failover or a restart, our id may be another connection's. That one does not hold our lock.
            if (lock != null
                    && !isTidb
                    && !Queries.text(probe, "SELECT IS_USED_LOCK(?)", lock).equals(Optional.of(connectionId))) {
                return false;
            }
            return Queries.text(
                            probe,
                            "SELECT id FROM information_schema." + view + " WHERE id = " + new BigInteger(connectionId)
                                    + " AND (command <> 'Sleep' OR state LIKE 'Receiving%')")
                    .isPresent();
        } catch (SQLException e) {
            // A server that refuses us, say for too many connections, is alive.
            return e.getErrorCode() != 0;
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
