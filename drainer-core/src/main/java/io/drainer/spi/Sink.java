package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.state.LogPlace;
import io.drainer.state.Mark;
import java.util.Optional;

/** A downstream. Creating one contacts nothing. */
public interface Sink {
    /** How many further connections a node may have for a copy. */
    int COPY_SLOTS = 4;

    /** Where the downstream is, for messages. */
    String location();

    /** False for a {@linkplain LogConnection log}. It guards itself against a second writer, so nothing is claimed. */
    default boolean hasTables() {
        return true;
    }

    /** The name under which a table is claimed: folded where the downstream ignores letter case. May have to ask it. */
    TableName claimName(TableName table);

    /**
     * Opens the one connection through which a node writes. Any earlier one, of any process, is ended first, and has
     * rolled back or finished its last statement when this returns.
     */
    SinkConnection connect(NodeId node);

    /** Opens a further connection, for a copy. It ends the one before it in its slot, and is ended by the next {@link #connect}. */
    default SinkConnection connectForCopy(NodeId node, int slot) {
        throw new UnsupportedOperationException(location() + " holds no tables to copy into");
    }

    /**
     * Where the node stands according to a downstream that commits positions itself. Asked only if the store has no
     * checkpoint, as on a machine that replaces a lost one. Changes nothing.
     */
    default Optional<LogPlace> committed(NodeId node) {
        return Optional.empty();
    }

    /** As {@link #committed}, if that is beyond the checkpoint. Empty too while the downstream cannot be reached. */
    default Optional<LogPlace> committedBeyond(NodeId node, LogPlace checkpoint) {
        return Optional.empty();
    }

    /** The mark that the node last committed, in a downstream that has tables. Changes nothing. */
    default Optional<Mark> lastMark(NodeId node) {
        return Optional.empty();
    }

    default void eraseMark(NodeId node) {}

    /** Refuses the configured start where a log has been written to before, up to a position that nothing tells. */
    default void requireUnwritten() {}
}
