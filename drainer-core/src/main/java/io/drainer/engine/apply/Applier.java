package io.drainer.engine.apply;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.relay.RelayDamagedException;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Downstream;
import io.drainer.spi.DownstreamConnection;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the relay log to the sink, one {@link #step} at a time.
 *
 * <p>There is one way to recover, from a crash, a lost connection, a commit of unknown outcome or a failed batch alike:
 * drop the connection, take a new one, read the checkpoint, and go on from what it says.
 */
public final class Applier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    /** Told of progress, on either of the applier's threads. */
    public interface Listener {
        /** The downstream has taken these rows, which may not be committed yet. */
        void wrote(List<Entry.Rows> rows);

        /** Both sides answer, although no rows of the stream are written. */
        default void working() {}

        /** The checkpoint stands here. */
        void applied(Progress progress);

        /** A stage has succeeded, and took this long. */
        default void finished(Stage stage, long nanos) {}
    }

    /** What the downstream is asked to do. */
    public enum Stage {
        DDL,
        WRITE,
        COMMIT
    }

    /**
     * What an applier works with.
     *
     * @param owner this process, as it named itself to the store
     * @param upstreamHead see {@link io.drainer.spi.Source#head}; asked only to bound the replay after an adoption
     * @param writer runs a batch while the next is built
     */
    public record Parts(
            Lease lease,
            String owner,
            CheckpointStore store,
            Downstream sink,
            Optional<Recopier> copier,
            Filter filter,
            KnownShapes shapes,
            RelayLog relay,
            ApplySettings settings,
            UnaryOperator<Position> upstreamHead,
            Executor writer,
            InstantSource clock,
            Listener listener) {
        /**
         * Connects, if we own the node. That is checked before, because connecting ends the connection of whoever owns it now;
         * and after, because only then can no successor take over without ending ours.
         */
        <C extends DownstreamConnection> C asOwner(Supplier<C> connect) {
            requireOwner();
            C connection = connect.get();
            try {
                requireOwner();
                return connection;
            } catch (RuntimeException e) {
                connection.close();
                throw e;
            }
        }

        void timed(Stage stage, Runnable work) {
            long start = System.nanoTime();
            work.run();
            listener.finished(stage, System.nanoTime() - start);
        }

        /** By name too, since a store that was restored gives its epochs out a second time. */
        void requireOwner() {
            if (store.node(lease.node())
                    .filter(record -> record.epoch() == lease.epoch())
                    .filter(record ->
                            record.owner().equals(owner) || record.owner().equals(Backends.UNKNOWN_OWNER))
                    .isEmpty()) {
                throw new StoreException.Fenced(lease.node(), lease.epoch());
            }
        }
    }

    private final Parts parts;
    private FailureSearch search = new FailureSearch();
    private volatile @Nullable ApplySession session;
    private boolean relayDamaged;
    private volatile boolean wasCopying;

    public Applier(Parts parts, ResumeState start) {
        this.parts = parts;
        this.wasCopying = start.copy().isUnderWay();
    }

    /**
     * Does one batch's worth of work. After an outage it may be called again.
     *
     * @return false if everything whole in the relay log has been applied
     */
    public boolean step() {
        return guarded(ApplySession::step);
    }

    /** Sees the batch in hand through to its commit, if there is one, and stores the position. */
    public void finish() {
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

    @CanIgnoreReturnValue
    private boolean guarded(Predicate<ApplySession> work) {
        try {
            ApplySession open = session;
            return work.test(open != null ? open : connect());
        } catch (FailureSearch.BatchFailure e) {
            close();
            search.narrow(e);
        } catch (RelayDamagedException e) {
            close();
            LOG.debug("Repairing the relay log", e);
            relayDamaged = true;
        } catch (StoreException.Fenced e) {
            close();
            parts.requireOwner();
            // The epoch is ours, so the position has moved: a save that seemed lost has arrived after all.
            throw new OutageException("the checkpoint changed while it was being saved", e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        return true;
    }

    private ApplySession connect() {
        NodeId node = parts.lease().node();
        DownstreamConnection connection = parts.asOwner(() -> parts.sink().connect(node));
        try {
            if (relayDamaged) {
                search = new FailureSearch();
            }
            ApplySession open = new ApplySession(parts, connection, search, relayDamaged);
            relayDamaged = false;
            session = open;
            return open;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Whether tables are being copied, or the stream has yet to catch up with their copies. May be called from any thread. */
    public boolean isCopying() {
        ApplySession open = session;
        return open != null ? open.isCopying() : wasCopying;
    }

    /** Waits until there is more to apply, or for at most the timeout. It fails as a step does if the downstream has gone. */
    public void awaitWork(Duration timeout) {
        guarded(open -> {
            open.awaitWork(timeout);
            return false;
        });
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
            wasCopying = open.isCopying();
            session = null;
            open.close();
        }
    }
}
