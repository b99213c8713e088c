package io.drainer.engine.node;

import io.drainer.checkpoint.Lease;
import io.drainer.model.Progress;
import io.drainer.state.ResumeState;
import java.util.Optional;

/** An older tool whose position a node can take over. It knows nothing of leases, so it has to be looked out for. */
public interface Predecessor {
    Predecessor NONE = new Predecessor() {};

    /**
     * The start of a node that has no checkpoint, or nothing if the configured start counts. Changes nothing.
     *
     * @throws DrainerException if neither is safe
     */
    default Optional<ResumeState> adoptable(NodeParts node) {
        return Optional.empty();
    }

    /** Refuses a node whose checkpoint the older tool has passed, or is about to. Changes nothing. */
    default void requireBehind(NodeParts node, Progress checkpoint) {}

    /** Acts on what the last of the two calls above found. Comes after all checks, and before anything is saved. */
    default void takeOver(Lease lease) {}
}
