package io.drainer.checkpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/** Writes checkpoints, on behalf of a lease. */
public interface CheckpointWriter {
    /**
     * Replaces the checkpoint, if the lease's epoch is the node's and the stored position is {@code from}.
     *
     * @param from null if the node has no checkpoint yet
     * @throws StoreException.Fenced if either condition fails; nothing was written
     */
    void save(Lease lease, @Nullable Position from, Checkpoint next);

    /**
     * Replaces the checkpoint, if the lease's epoch is the node's and the stored revision is {@code from}. So a save that
     * timed out and arrives late cannot overwrite a newer one at the same position. The store need not write the parts
     * that are the same in both.
     *
     * <p>By default this is a plain {@link #save}, which compares only the position. A store that overrides it also
     * overrides {@link CheckpointStore#revision}, and this method of the writers that it returns from
     * {@link CheckpointStore#join}.
     *
     * @param from as the store has returned it, from this method or from {@code revision}
     * @throws StoreException.Fenced if either condition fails; nothing was written
     */
    @CanIgnoreReturnValue
    default Revision revise(Lease lease, Revision from, Checkpoint next) {
        save(lease, from.checkpoint().position(), next);
        return new Revision(0, next);
    }
}
