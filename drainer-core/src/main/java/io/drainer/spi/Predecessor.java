package io.drainer.spi;

import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.state.ResumeState;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** An older tool whose position a node can take over. It knows nothing of leases, so it has to be looked out for. */
public interface Predecessor {

    /**
     * The start of a node that has no checkpoint, or nothing if the configured start counts. Changes nothing.
     *
     * @param targets lists the downstream tables that the node is to write, as they are claimed
     * @throws DrainerException if neither is safe
     */
    Optional<ResumeState> adoptable(NodeId node, Supplier<Set<TableName>> targets);

    /** Refuses a node whose checkpoint the older tool has passed, or is about to. Changes nothing. */
    void requireBehind(NodeId node, Progress checkpoint);

    /** Acts on what the last of the two calls above found. Comes after all checks, and before anything is saved. */
    void takeOver(Lease lease);
}
