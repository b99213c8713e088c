package io.drainer.engine.apply;

import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.relay.RelayOffset;
import io.drainer.relay.RelayReader;
import io.drainer.spi.DownstreamConnection;
import io.drainer.spi.TableSession;
import io.drainer.state.CopyState;
import io.drainer.state.Journal;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies the relay log through one connection and its lanes, until anything fails. */
final class ApplySession implements AutoCloseable {
    private final Applier.Parts parts;
    private final DownstreamConnection connection;
    private final Delivery delivery;
    private final FailureSearch search;
    private final Committer committer;
    private final Journal journal;
    private final RelayReader reader;
    private final Batcher batcher;
    private final Overlap overlap;
    private RelayOffset batchStart;
    private boolean insideTransaction;
    /** Null unless the session stands still for a copy. */
    private @Nullable TableSession lentToCopy;

    ApplySession(
            Applier.Parts parts,
            DownstreamConnection connection,
            Delivery delivery,
            FailureSearch search,
            Overlap.Memory overlaps) {
        this.parts = parts;
        this.connection = connection;
        this.delivery = delivery;
        this.search = search;
        this.committer = delivery.committer();
        this.journal = committer.journal();
        // A log may have moved the checkpoint on, and a mark may have moved it back.
        Progress start = journal.state().progress();

        this.reader = parts.relay().read(start);
        this.batchStart = reader.place();
        this.batcher = new Batcher(parts, reader, delivery);
        this.overlap = new Overlap(parts, reader, batcher, delivery, overlaps);
        parts.listener().applied(start);
    }

    /** Starts the next batch, and returns false if there is none and all whole transactions are committed. */
    boolean step() {
        if (overlap.isProvisional()) {
            var unused = committer.countRunning(); // a slice that has failed must not keep its locks
            Optional<Batch> slice = Optional.ofNullable(overlap.nextSlice());
            slice.ifPresent(this::start);
            return slice.isPresent();
        }
        if (!insideTransaction && hasPendingTables()) {
            // The stream must not pass the position of a snapshot that is not recorded yet.
            lentToCopy = sessionForCopy();
            return true;
        }
        if (lentToCopy != null) {
            lentToCopy.connection().forgetDefinitions();
            lentToCopy = null;
        }
        Batch batch = batcher.next(search.maxUnits(batchStart), delivery.batchLimit());
        if (batch == null) {
            boolean wasRunning = committer.awaitOldest();
            committer.saveIfDue();
            return wasRunning || beginOverlap();
        }
        start(batch);
        return true;
    }

    private boolean beginOverlap() {
        if (!overlap.isDue()) {
            return false;
        }
        // A position that was left for later would wait for the open transaction, and keep a full relay log from
        // receiving it.
        committer.finish();
        overlap.begin();
        return true;
    }

    private void start(Batch batch) {
        batchStart = batch.place;
        insideTransaction = !batch.commits;
        if (delivery.passOver(batch)) {
            committer.saveSoon(batch);
            return;
        }
        try {
            delivery.deliver(batch, search.oneByOne(batch));
        } catch (DrainerException e) {
            committer.await(); // a failure of the batch before this one comes first
            throw new FailureSearch.BatchFailure(batch, e);
        }
    }

    /** Waits for the running batches, and refuses if this node cannot copy. */
    TableSession sessionForCopy() {
        delivery.rest();
        if (!(delivery instanceof TableDelivery tables) || parts.recopier().isEmpty()) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "tables are still to be copied, which takes the MySQL upstream and downstream that the copy began with",
                    "use 'drainer run' with those");
        }
        // A copy may take hours, and counts on the connections that the lanes hold.
        tables.closeFurtherLanes();
        return tables.session();
    }

    Optional<TableSession> waitingForCopy() {
        return hasPendingTables() ? Optional.ofNullable(lentToCopy) : Optional.empty();
    }

    private boolean hasPendingTables() {
        return !journal.state().copy().pending().isEmpty();
    }

    CopyState copyState() {
        return journal.state().copy();
    }

    boolean insideTransaction() {
        return insideTransaction;
    }

    /** See {@link Overlap#isProvisional}. */
    boolean isProvisional() {
        return overlap.isProvisional();
    }

    void finish() {
        committer.finish();
        delivery.closeFurtherLanes();
    }

    void awaitWork(Duration timeout) {
        // Between two provisional slices, the first may run on while the second arrives.
        if (!insideTransaction) {
            delivery.rest();
            committer.probeIfDue();
        }
        reader.await(overlap::hasWork, timeout);
    }

    /** Drops the connections, from any thread. */
    void abort() {
        delivery.abort();
        connection.close();
    }

    @Override
    public void close() {
        abort();
        // The writers must be done with the checkpoint before a new session reads it.
        committer.drain();
        reader.close();
    }
}
