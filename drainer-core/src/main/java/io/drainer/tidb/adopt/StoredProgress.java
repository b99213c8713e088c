package io.drainer.tidb.adopt;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.state.ResumeState;
import java.util.Optional;

/** Keeps an adoption from undoing what a node has applied itself. */
final class StoredProgress {
    private StoredProgress() {}

    static void requireNotUndone(NodeId node, Optional<Checkpoint> own, ResumeState adopted) {
        Position position = adopted.progress().position();
        if (own.isPresent() && !position.covers(own.get().position())) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "node %s stands at %s, and adopting %s would take it back"
                            .formatted(node, own.get().position(), position),
                    "go on with 'drainer run'; or, if the tables do stand at the older position, use 'drainer checkpoint remove' first");
        }
    }
}
