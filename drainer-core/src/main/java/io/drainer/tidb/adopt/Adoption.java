package io.drainer.tidb.adopt;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.state.ResumeState;
import java.util.Optional;
import java.util.function.Function;

/**
 * What {@code checkpoint adopt} did.
 *
 * @param source the older tool's checkpoint, in words
 * @param note a sentence that the user has to read
 */
public record Adoption(String source, Optional<Checkpoint> old, ResumeState adopted, Optional<String> note) {
    /** The way to a stopped node's checkpoint. */
    public interface Editor {
        /** Takes the node-id, stores what {@code change} makes of the old checkpoint, and returns that. */
        Optional<Checkpoint> replace(Function<Optional<Checkpoint>, ResumeState> change);
    }

    /** Stores the state, unless that would undo what the node has applied itself. {@code asOwner} runs just before. */
    static Optional<Checkpoint> store(NodeId node, Editor editor, ResumeState adopted, Runnable asOwner) {
        Position position = adopted.progress().position();
        return editor.replace(own -> {
            if (own.isPresent() && !position.covers(own.get().position())) {
                throw new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "node %s stands at %s, and adopting %s would take it back"
                                .formatted(node, own.get().position(), position),
                        "go on with 'drainer run'; or, if the tables do stand at the older position, use 'drainer checkpoint remove' first");
            }
            asOwner.run();
            return adopted;
        });
    }
}
