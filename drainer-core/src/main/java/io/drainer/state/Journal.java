package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.apply.Applier;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import io.drainer.spi.DownstreamConnection;
import io.drainer.spi.TableConnection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** One session's view of the checkpoint. Every save is conditional on our epoch and on the position that we last read or wrote. */
public final class Journal {
    private final CheckpointStore store;
    private final Lease lease;
    private final DownstreamConnection connection;
    /** Whether the downstream gets a {@linkplain Marker mark} of each state. */
    private final boolean marks;

    /** As stored, but for changes that {@link #amend} has left to the next save. Handed between threads with the writes. */
    private volatile ResumeState state;

    /** Brings the checkpoint and the downstream's mark into agreement, before anything is written. */
    public Journal(Applier.Parts parts, DownstreamConnection connection, ResumeState stored) {
        Marker marker = new Marker(parts.lease().node(), parts.store(), parts.sink());
        this.store = parts.store();
        this.lease = parts.lease();
        this.connection = connection;
        this.marks = marker.isNeeded();
        this.state = stored;
        ResumeState reconciled = marker.reconcile(stored);
        ResumeState actual = reconciled.stamp() == null ? mark(reconciled) : reconciled;
        if (!actual.equals(stored)) {
            store(actual);
        }
    }

    public ResumeState state() {
        return state;
    }

    /** Stores a state inside the downstream's open transaction, and commits that. */
    public void commitWith(CheckpointWriter inTransaction, Runnable commit, ResumeState next) {
        inTransaction.save(lease, state.progress().position(), next.toCheckpoint());
        commit.run();
        state = next;
    }

    /**
     * Commits the downstream's open transaction, which reaches up to {@code end}, where the store cannot join it. The
     * mark in it will tell whether it was committed. It is still announced in the store first, which fences a replaced
     * owner, and tells readers of the store that the downstream may be ahead.
     */
    public void commitThrough(Progress end) {
        ResumeState next = mark(state.advancedTo(end));
        store(state.committingThrough(end.position()));
        ((TableConnection) connection).commit();
        store(next);
    }

    /** Records that rows up to {@code end} may be in the downstream from now on. */
    public void openWindowThrough(Position end) {
        ResumeState next = state.replayingThrough(end);
        if (!next.equals(state)) {
            // With no mark, which would be rolled back with the open transaction.
            store(next);
        }
    }

    /**
     * To be called outside any transaction, before writes that no rollback undoes. What the store then learns of those
     * writes is void for a backup from before them, which is told apart by its older stamp.
     */
    public void renewMark() {
        state = mark(state);
    }

    /** Records how much of the one transaction in the window is written, and that no more of it is. */
    public void settleWindow(Position transactionEnd, Map<TableName, Integer> written) {
        store(state.withReplay(new ResumeState.ReplayWindow(transactionEnd, false, written)));
    }

    /** Stores a state at once, outside any transaction. */
    public void save(ResumeState next) {
        store(mark(next));
    }

    /** Changes parts that need not be durable before the next save. */
    public void amend(ResumeState next) {
        checkArgument(next.progress().equals(state.progress()), "only a save moves the position");
        state = next;
    }

    /** Throws an outage unless the downstream and the store are as this session left them. No write may be under way. */
    public void requireCurrent() {
        if (connection instanceof TableConnection tables) {
            tables.ping(marks ? state.stamp() : null);
        }
        if (!store.checkpoint(lease.node())
                .map(Checkpoint::position)
                .equals(Optional.of(state.progress().position()))) {
            throw new OutageException(
                    "the checkpoint in %s is not the one that was saved".formatted(store.location()), null);
        }
    }

    private ResumeState mark(ResumeState next) {
        if (!marks) {
            return next;
        }
        String stamp = Long.toHexString(ThreadLocalRandom.current().nextLong());
        ResumeState stamped = next.withStamp(stamp);
        ((TableConnection) connection).mark(state.stamp(), new Mark(stamp, stamped.print()));
        return stamped;
    }

    private void store(ResumeState next) {
        store.save(lease, state.progress().position(), next.toCheckpoint());
        state = next;
    }
}
