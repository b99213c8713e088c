package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.state.ResumeState.ReplayWindow;
import java.util.Optional;
import java.util.function.Function;

/**
 * A session's view of the checkpoint, and the one place where checkpoints are saved.
 *
 * <p>Saves form a chain: each is conditional on our epoch and on the {@link Revision} that the one before it left. A save
 * that timed out may still be on its way when the next session begins. So a session begins with a save of its own, before
 * it acts on what it has read. Either the late save came first and the session fails at once, or it can never succeed.
 */
public sealed class Journal permits TableJournal {
    final CheckpointStore store;
    final Lease lease;

    private volatile Revision stored;
    /** As stored, but for changes that {@link #amend} has left to the next save. Handed between threads with the writes. */
    private volatile ResumeState state;

    Journal(CheckpointStore store, Lease lease) {
        this.store = store;
        this.lease = lease;
        this.stored = store.revision(lease.node())
                .orElseThrow(() -> new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "the checkpoint of node %s has vanished from %s".formatted(lease.node(), store.location()),
                        "restore it, or state the position with 'drainer checkpoint set'"));
        this.state = ResumeState.of(lease.node(), stored.checkpoint());
    }

    /** Begins a session with a log, which commits by itself. {@link TableJournal} serves a downstream with tables. */
    public static Journal open(CheckpointStore store, Lease lease) {
        Journal journal = new Journal(store, lease);
        journal.store(journal.state.withStamp(null));
        return journal;
    }

    /** Stores the checkpoint of a node that has none. */
    public static void create(CheckpointStore store, Lease lease, ResumeState first) {
        store.save(lease, null, first.toCheckpoint());
    }

    /**
     * Stores what {@code change} makes of the checkpoint, outside any session, and returns the old one. That is passed
     * as it is stored, since a command must be able to replace a damaged one.
     */
    @CanIgnoreReturnValue
    public static Optional<Checkpoint> rewrite(
            CheckpointStore store, Lease lease, Function<Optional<Checkpoint>, ResumeState> change) {
        Optional<Revision> from = store.revision(lease.node());
        Optional<Checkpoint> old = from.map(Revision::checkpoint);
        ResumeState next = change.apply(old);
        if (from.isPresent()) {
            store.revise(lease, from.get(), next.toCheckpoint());
        } else {
            create(store, lease, next);
        }
        return old;
    }

    public ResumeState state() {
        return state;
    }

    /** Stores a state at once, whatever becomes of a transaction that is open downstream. */
    public void save(ResumeState next) {
        store(next);
    }

    /** Changes parts that need not be durable before the next save. */
    public void amend(ResumeState next) {
        checkArgument(next.progress().equals(state.progress()), "only a save moves the position");
        state = next;
    }

    /** Records that rows up to {@code end} may be in the downstream from now on. */
    public void openWindowThrough(Position end) {
        ResumeState next = withWindowThrough(end);
        if (!next.equals(state)) {
            // With no mark, which would be rolled back with the open transaction.
            store(next);
        }
    }

    final ResumeState withWindowThrough(Position end) {
        ReplayWindow open = state.replay();
        return state.withReplay(new ReplayWindow(
                open == null || open.through() == null ? end : open.through().plus(end)));
    }

    /** Throws an outage unless the checkpoint is as this session left it. No write may be under way. */
    public void requireCurrent() {
        // The position does not tell: a backup from the middle of a copy may have the same.
        if (!store.revision(lease.node()).equals(Optional.of(stored))) {
            throw new OutageException(
                    "the checkpoint in %s is not the one that was saved".formatted(store.location()), null);
        }
    }

    final void store(ResumeState next) {
        store(store, next, () -> {});
    }

    /** The state counts as stored only once {@code commit} has returned. */
    final void store(CheckpointWriter writer, ResumeState next, Runnable commit) {
        Revision saved = writer.revise(lease, stored, next.toCheckpoint());
        commit.run();
        stored = saved;
        state = next;
    }
}
