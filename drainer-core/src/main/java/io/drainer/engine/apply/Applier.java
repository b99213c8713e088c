package io.drainer.engine.apply;

import com.google.common.base.Ticker;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Position;
import io.drainer.mapping.Filter;
import io.drainer.model.error.DrainerException;
import io.drainer.relay.RelayDamagedException;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Downstream;
import io.drainer.spi.DownstreamConnection;
import io.drainer.spi.LogConnection;
import io.drainer.spi.Ownership;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSession;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the relay log to the downstream, one {@link #step} at a time.
 *
 * <p>There is one way to recover, from a crash, a lost connection, a commit of unknown outcome or a failed batch alike:
 * drop the connection, take a new one, read the checkpoint, and go on from what it says.
 */
public final class Applier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    /**
     * What an applier works with.
     *
     * @param upstreamHead {@link io.drainer.spi.Source#head}, if there is an upstream; it bounds the replay after an adoption
     * @param recopier empty if tables cannot be copied from the upstream
     * @param writers run batches while the next is built
     */
    public record Parts(
            Ownership ownership,
            Downstream sink,
            Optional<UnaryOperator<Position>> upstreamHead,
            ShapeWitness witness,
            Optional<Recopier> recopier,
            Filter filter,
            RelayLog relay,
            ApplySettings settings,
            Writers writers,
            InstantSource clock,
            Ticker ticker,
            ApplyListener listener) {}

    private final Parts parts;
    private final ShapeGuard.Memory shapes = new ShapeGuard.Memory();
    private final Overlap.Memory overlaps = new Overlap.Memory();
    private final Pacer pacer;
    private FailureSearch search = new FailureSearch();
    private volatile @Nullable ApplySession session;
    /** That of the session, if there is one. */
    private @Nullable Delivery delivery;

    private boolean relayDamaged;
    private volatile CopyState lastCopy;

    public Applier(Parts parts, ResumeState start) {
        this.parts = parts;
        this.pacer = new Pacer(parts.settings(), parts.ticker(), parts.listener());
        this.lastCopy = start.copy();
    }

    /**
     * Does one batch's worth of work, unless it has to {@linkplain #waitingForCopy wait for a copy}. After an outage it
     * may be called again.
     *
     * @return false if everything whole in the relay log has been applied
     */
    public boolean step() {
        return guarded(ApplySession::step);
    }

    /**
     * The applier's session, if it stands still because tables are pending. It goes on once they have been copied through
     * that session. Whoever meets a failure there must {@link #close} the applier, whose next step connects anew.
     */
    public Optional<TableSession> waitingForCopy() {
        return Optional.ofNullable(session).flatMap(ApplySession::waitingForCopy);
    }

    /**
     * Sees the batches in hand through to their commits, and stores the position. A transaction whose end has not been
     * received is rolled back instead.
     */
    public void finish() {
        if (session != null && session.isProvisional()) {
            close();
        }
        while (session != null && session.insideTransaction()) {
            step();
        }
        if (session != null) {
            guarded(open -> {
                open.finish();
                return false;
            });
        }
    }

    /** Waits until there is more to apply, or for at most the timeout. It fails as a step does if the downstream has gone. */
    public void awaitWork(Duration timeout) {
        guarded(open -> {
            open.awaitWork(timeout);
            return false;
        });
    }

    /** Lets a log tell its readers that it holds all that the upstream had committed by this time. It fails as a step does. */
    public void heartbeat(Instant completeUpTo) {
        guarded(open -> {
            if (delivery instanceof LogDelivery log) {
                log.heartbeat(completeUpTo);
            }
            return false;
        });
    }

    /** Lends the session for a change to the state of the copy, once the running batches have ended. It fails as a step does. */
    public void withTables(Consumer<TableSession> work) {
        guarded(open -> {
            work.accept(open.sessionForCopy());
            return false;
        });
    }

    @CanIgnoreReturnValue
    private boolean guarded(Predicate<ApplySession> work) {
        try {
            ApplySession open = session;
            return withOverlap(open != null ? open : connect(), work);
        } catch (FailureSearch.BatchFailure e) {
            close();
            search.narrow(e);
        } catch (Flight.Collision e) {
            close();
            LOG.info("Going on with one lane, since a batch failed beside others: {}.", e.getMessage());
            pacer.collided();
        } catch (RelayDamagedException e) {
            close();
            LOG.debug("Repairing the relay log", e);
            search = new FailureSearch();
            relayDamaged = true;
        } catch (RuntimeException e) {
            close();
            throw parts.ownership().explain(e);
        }
        return true;
    }

    /** A fault in {@linkplain Overlap provisional slices} stops nothing, since the upstream may yet take its rows back. */
    private boolean withOverlap(ApplySession open, Predicate<ApplySession> work) {
        try {
            return work.test(open);
        } catch (Overlap.Abandoned | FailureSearch.BatchFailure | RelayDamagedException | DrainerException e) {
            if (!(e instanceof Overlap.Abandoned || open.isProvisional())) {
                throw e;
            }
            LOG.info("Rolling back the beginning of a large transaction, to apply it once all of it is received.");
            LOG.debug("The cause of the rollback", e);
            close();
            return true;
        }
    }

    private ApplySession connect() {
        DownstreamConnection connection = parts.ownership().connect(parts.sink()::connect);
        try {
            Delivery delivery = connection instanceof TableConnection tables
                    ? new TableDelivery(
                            parts, new TableSession(parts.ownership(), (TableSink) parts.sink(), tables), shapes, pacer)
                    : LogDelivery.resume(parts, (LogConnection) connection);
            if (relayDamaged) {
                parts.relay().repair(delivery.committer().journal().state().progress());
            }
            ApplySession open = new ApplySession(parts, connection, delivery, search, overlaps);
            relayDamaged = false;
            this.delivery = delivery;
            session = open;
            parts.listener().lanesInUse(1);
            return open;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Whether tables are being copied, or the stream has yet to catch up with their copies. May be called from any thread. */
    public boolean isCopying() {
        return copyState().isUnderWay();
    }

    /** As the checkpoint was last known to have it. May be called from any thread. */
    public CopyState copyState() {
        ApplySession open = session;
        return open != null ? open.copyState() : lastCopy;
    }

    /** Makes the step in progress fail with an outage. May be called from any thread. */
    public void abort() {
        ApplySession open = session;
        if (open != null) {
            open.abort();
        }
    }

    @Override
    public void close() {
        ApplySession open = session;
        if (open != null) {
            lastCopy = open.copyState();
            session = null;
            open.close();
            parts.listener().lanesInUse(0);
        }
    }
}
