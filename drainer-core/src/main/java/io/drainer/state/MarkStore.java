package io.drainer.state;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import java.util.Optional;

/** A downstream with tables, as the place where nodes keep their {@linkplain Marker marks}. */
public interface MarkStore {
    /** Where the downstream is, for messages. */
    String location();

    /** The mark that the node last committed. Changes nothing. */
    Optional<Checkpoint> lastMark(NodeId node);

    void eraseMark(NodeId node);
}
