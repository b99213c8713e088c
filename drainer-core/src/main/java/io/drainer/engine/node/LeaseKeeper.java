package io.drainer.engine.node;

import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.node.health.Vitals;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews the lease on a thread of its own, so that no transaction or DDL starves it, and logs progress now and then. */
final class LeaseKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseKeeper.class);
    private static final Duration INTERVAL = Lease.PERIOD.dividedBy(5);
    private static final int RENEWALS_PER_LOG_LINE = 60;
    private static final Duration LONGEST_FAREWELL = Duration.ofSeconds(5);

    private final NodeParts node;
    private final Lease lease;
    private final Vitals vitals;
    private final Consumer<Throwable> onLoss;
    private final FigurePublisher figures;
    private final Signal stop = new Signal();
    private final Thread thread = new Thread(this::keep, "lease");

    private volatile Runnable lastWords = () -> {};
    private long loggedRows;

    LeaseKeeper(NodeParts node, Lease lease, Vitals vitals, Consumer<Throwable> onLoss) {
        this.node = node;
        this.lease = lease;
        this.vitals = vitals;
        this.onLoss = onLoss;
        this.figures = new FigurePublisher(node.store(), lease, node.ticker());
        thread.setDaemon(true);
        thread.start();
    }

    private void keep() {
        try {
            for (long count = 1; !stop.await(INTERVAL); count++) {
                Report report = vitals.report();
                attempt(() -> publish(report));
                if (count % RENEWALS_PER_LOG_LINE == 0) {
                    logProgress(report);
                }
            }
            attempt(lastWords);
        } catch (RuntimeException | Error e) {
            onLoss.accept(e);
        }
    }

    private static void attempt(Runnable write) {
        try {
            write.run();
        } catch (StoreException.Unavailable e) {
            LOG.debug("Could not write the lease", e);
        }
    }

    private void publish(Report report) {
        String error = report.error() == null ? null : node.mask().apply(report.error());
        node.store().renew(lease, new Report(report.state(), report.received(), report.lag(), error));
        // Second, so that neither a renewal nor a successor waits for them.
        figures.offer(vitals.laneUse().toFigures());
    }

    private void logProgress(Report report) {
        Progress applied = vitals.applied();
        long rows = vitals.rows();
        if (applied != null && rows != loggedRows) {
            LOG.info(
                    "Applied {} rows in the last minute, up to {}; lag {} ms.",
                    rows - loggedRows,
                    applied.position(),
                    report.lag() == null ? "unknown" : report.lag().toMillis());
            loggedRows = rows;
        }
    }

    /** Gives the lease up, so that a successor need not wait. With the store down it just runs out. */
    void release(@Nullable DrainerException failure, @Nullable Position received) {
        Report last = new Report(
                failure == null ? NodeState.STOPPED : NodeState.FAILED,
                received,
                null,
                failure == null ? null : failure.getMessage());
        end(() -> publish(last));
    }

    /** Gives the lease up and leaves no trace of a node that never started. */
    void withdraw() {
        end(() -> node.store().remove(lease));
    }

    /** Stops renewing a lease that the store no longer knows. */
    void abandon() {
        end(() -> {});
    }

    private void end(Runnable write) {
        // On the renewing thread, so that no renewal can land after it.
        lastWords = write;
        stop.raise();
        Uninterruptibles.joinUninterruptibly(thread, LONGEST_FAREWELL);
    }
}
