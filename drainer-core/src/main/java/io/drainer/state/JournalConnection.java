package io.drainer.state;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import org.jspecify.annotations.Nullable;

/** What a {@link TableJournal} needs of the connection that writes the rows, to commit the checkpoint with them. */
public interface JournalConnection {
    /** Saves checkpoints inside the open transaction, for a store that {@linkplain CheckpointStore#joinsTransactions can}. */
    CheckpointWriter join(CheckpointStore store);

    /**
     * Writes the node's {@linkplain Marker mark} under a new stamp, in the open transaction if there is one.
     *
     * @param replaced the stamp of the mark that has to be there, or else this is an outage; null for any or none
     */
    void mark(@Nullable String replaced, String stamp, Checkpoint next);

    /** Whether writes have begun that are not committed yet. */
    boolean inTransaction();

    void commit();

    /**
     * Throws an outage if the link is dead, which an idle node would not learn otherwise.
     *
     * @param stamp that of the mark which has to be there still, if the node keeps one
     */
    void ping(@Nullable String stamp);
}
