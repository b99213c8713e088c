package io.drainer.engine.apply;

import io.drainer.model.Progress;
import io.drainer.spi.TableConnection;
import java.util.Optional;

/**
 * Puts batches into one kind of downstream and moves the checkpoint, in the order that makes a crash at any point safe.
 *
 * <pre>
 * store in the downstream    rows, checkpoint, COMMIT            one transaction: nothing is ever in doubt
 * store elsewhere            rows, window, COMMIT, checkpoint    after a crash, the window is replayed idempotently
 * non-transactional table    window, rows, then as above         its rows count before any COMMIT
 * log (files, Kafka)         entries, commit, checkpoint         after a crash, see {@link LogConnection#resume}
 * </pre>
 */
interface Delivery {
    /** Takes out of a unit what must not be applied, and says whether the rest can be rolled back. */
    void screen(Batch unit);

    /** Takes the batch if it only moves the position, which can then be stored later. */
    boolean passOver(Batch batch);

    /**
     * Does what must precede the batch's write, and builds that.
     *
     * @param oneByOne see {@link TableConnection#prepare}
     * @return empty if nothing is left but to store the position
     */
    Optional<Runnable> prepare(Batch batch, boolean oneByOne);

    /** Commits what was written, which reaches up to {@code end}. On the writer. */
    void commit(Progress end);

    /** Stores a position that no write has led to. */
    void savePosition(Progress end);
}
