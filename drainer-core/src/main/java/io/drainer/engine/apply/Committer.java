package io.drainer.engine.apply;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.apply.ApplyListener.Stage;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Tasks;
import io.drainer.state.Journal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs batches on the writers and commits them, in order. It alone moves the checkpoint's position.
 *
 * <p>Batches run while the applier's thread builds the next. The journal belongs to the oldest of them, so that thread
 * calls {@link #await} before it changes the journal or sends anything over the connection.
 */
final class Committer {
    /** A position that only moved over other nodes' transactions is worth a write this often. */
    private static final Duration QUIET_SAVE_INTERVAL = Duration.ofMillis(200);
    /** How often an idle session makes sure that the downstream is still there, and has not gone back in time. */
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);

    /**
     * A batch on a writer, as later ones see it. If it fails, so do both futures.
     *
     * @param written completes when it needs no more locks on rows
     */
    private record Running(int changes, CompletableFuture<Void> written, CompletableFuture<Void> done) {}

    /** One batch's place in the order of commits. For its writer. */
    final class Turn {
        private final Batch batch;
        private final Running own;
        private final List<Running> earlier;

        private Turn(Batch batch, Running own, List<Running> earlier) {
            this.batch = batch;
            this.own = own;
            this.earlier = earlier;
        }

        /**
         * Waits for the turn, unless one of the earlier batches takes too long to write its rows.
         *
         * @param patience how long to wait for a batch with so many changes
         */
        boolean comesWithin(IntFunction<Duration> patience) {
            for (Running other : earlier) {
                if (!parts.writers().await(other.written, patience.apply(other.changes))) {
                    return false;
                }
                join(other.done);
            }
            return true;
        }

        /** Waits until every earlier batch is committed, and throws the failure of one that is not. */
        void await() {
            earlier.forEach(other -> join(other.done));
        }

        /** To be called when the batch is written. Commits it by this action, if it ends a transaction. */
        void conclude(Consumer<Progress> commit) {
            await();
            own.written.complete(null);
            parts.listener().wrote(batch.rows);
            if (batch.commits) {
                Stage.COMMIT.time(parts.listener(), () -> commit.accept(batch.end));
                published(batch);
            }
        }
    }

    private final Applier.Parts parts;
    private final Journal journal;
    private final Consumer<Progress> commit;
    private final Consumer<Progress> savePosition;

    /** From the oldest to the newest. */
    private final Deque<Running> running = new ArrayDeque<>();
    /** Fails with the first batch that does. That need not be the oldest, which may be waiting for its locks. */
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    /** A batch without content, whose position is not stored yet. */
    private @Nullable Batch unsaved;

    private Instant nextQuietSave = Instant.MIN;
    /** When a probe or a save, which proves as much, last succeeded. */
    private volatile long lastContact = System.nanoTime();

    /**
     * Both actions get the boundary that the checkpoint is to move to.
     *
     * @param commit commits what was written on the session's own connection, with the checkpoint
     * @param savePosition stores a position that no write has led to
     */
    Committer(Applier.Parts parts, Journal journal, Consumer<Progress> commit, Consumer<Progress> savePosition) {
        this.parts = parts;
        this.journal = journal;
        this.commit = commit;
        this.savePosition = savePosition;
    }

    Journal journal() {
        return journal;
    }

    /** Starts a write on the session's own connection, once all before it have succeeded. */
    void launch(Batch batch, Runnable write) {
        await();
        launchBeside(batch, turn -> {
            Stage.WRITE.time(parts.listener(), write);
            turn.conclude(commit);
        });
    }

    /** Starts work at once, beside whatever is running. The work ends by concluding its turn. */
    void launchBeside(Batch batch, Consumer<Turn> work) {
        unsaved = null;
        Running own = new Running(batch.rowCount, new CompletableFuture<>(), new CompletableFuture<>());
        Turn turn = new Turn(batch, own, List.copyOf(running));
        parts.writers().execute(() -> run(turn, work));
        running.add(own);
    }

    private void run(Turn turn, Consumer<Turn> work) {
        try {
            work.accept(turn);
            turn.own.done.complete(null);
        } catch (RuntimeException | Error e) {
            Throwable cause = attribute(e, turn.batch);
            List.of(failure, turn.own.written, turn.own.done).forEach(future -> future.completeExceptionally(cause));
        }
    }

    private static Throwable attribute(Throwable failure, Batch batch) {
        if (failure instanceof StoreException.Unusable) {
            // The checkpoint's row may be what takes the transaction over the downstream's size limit.
            String problem = String.valueOf(failure.getMessage());
            return new FailureSearch.BatchFailure(
                    batch,
                    new DrainerException(ErrorCode.CHECKPOINT_UNUSABLE, problem, "mend the checkpoint store", failure));
        }
        return failure instanceof DrainerException fault ? new FailureSearch.BatchFailure(batch, fault) : failure;
    }

    /** Moves the checkpoint over a batch that leaves nothing to write. */
    void saveNow(Batch batch) {
        await();
        unsaved = null;
        savePosition.accept(batch.end);
        published(batch);
    }

    /** As {@link #saveNow}, for a batch without content. Its position can wait for a later one. */
    void saveSoon(Batch batch) {
        unsaved = batch;
        saveIfDue();
    }

    void saveIfDue() {
        Instant now = parts.clock().instant();
        // The clock may have been set back.
        if (unsaved != null
                && countRunning() == 0
                && (!now.isBefore(nextQuietSave)
                        || now.plus(QUIET_SAVE_INTERVAL).isBefore(nextQuietSave))) {
            nextQuietSave = now.plus(QUIET_SAVE_INTERVAL);
            saveNow(unsaved);
        }
    }

    private void published(Batch batch) {
        lastContact = System.nanoTime();
        parts.relay().release(batch.end, batch.place);
        parts.listener().applied(batch.end);
    }

    /** Waits for the running batches, and stores a position that was left for later. */
    void finish() {
        await();
        if (unsaved != null) {
            saveNow(unsaved);
        }
    }

    /** No batch may be running. */
    void probeIfDue() {
        if (System.nanoTime() - lastContact >= PROBE_INTERVAL.toNanos()) {
            journal.requireCurrent();
            lastContact = System.nanoTime();
        }
    }

    /** Whether the checkpoint stands after all that was handed over. */
    boolean isSettled() {
        return countRunning() == 0 && unsaved == null;
    }

    /** Commits what a log has written of its own accord, while this committer {@linkplain #isSettled is settled}. */
    void saveInPlace() {
        savePosition.accept(journal.state().progress());
        lastContact = System.nanoTime();
    }

    /** How many batches have not ended, which are the ones that were launched last. Throws the failure of any batch. */
    int countRunning() {
        while (!running.isEmpty() && running.element().done.isDone()) {
            throwFailure();
            running.remove();
        }
        throwFailure();
        return running.size();
    }

    private void throwFailure() {
        if (failure.isDone()) {
            Tasks.join(failure);
        }
    }

    /** Waits for the oldest running batch, and returns false if there was none. Throws the failure of any batch. */
    @CanIgnoreReturnValue
    boolean awaitOldest() {
        return awaitOldestOr(failure);
    }

    /** The same, but for no longer than until the other work has ended. */
    @CanIgnoreReturnValue
    boolean awaitOldestOr(CompletableFuture<?> other) {
        if (countRunning() == 0) {
            return false;
        }
        parts.writers().await(CompletableFuture.anyOf(running.element().done, failure, other));
        throwFailure();
        return true;
    }

    /** Waits for all running batches, and throws the failure of any. */
    void await() {
        while (awaitOldest()) {}
    }

    /** Waits for all running batches, however they end. */
    void drain() {
        running.forEach(batch -> parts.writers().await(batch.done));
    }

    private void join(CompletableFuture<Void> work) {
        parts.writers().await(work);
        Tasks.join(work);
    }
}
