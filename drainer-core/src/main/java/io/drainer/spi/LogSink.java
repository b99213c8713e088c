package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.state.ResumeState;
import java.util.Optional;

/**
 * A downstream that keeps the change stream itself, such as files or a topic. It guards itself against a second writer, so
 * a node claims no tables for it.
 */
public non-sealed interface LogSink extends Downstream {
    /** A log has names as the upstream spelled them. */
    @Override
    default TableName claimName(TableName table) {
        return table;
    }

    @Override
    LogConnection connect(NodeId node);

    /**
     * Where the node stands according to a log that commits positions itself. Asked only if the store has no
     * checkpoint, as on a machine that replaces a lost one. Changes nothing.
     */
    Optional<ResumeState> committed(NodeId node);

    /** As {@link #committed}, if that is beyond the checkpoint. Empty too while the log cannot be reached. */
    Optional<ResumeState> committedBeyond(NodeId node, ResumeState checkpoint);

    /** Refuses the configured start where the log has been written to before, up to a position that nothing tells. */
    void requireUnwritten();
}
