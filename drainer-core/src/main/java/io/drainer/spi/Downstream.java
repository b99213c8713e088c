package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.check.DownstreamChecks;
import java.util.Optional;

/** Where a node writes: a server with tables, or a log that keeps the changes themselves. Creating one contacts nothing. */
public sealed interface Downstream permits TableSink, LogSink {
    /** Where the downstream is, for messages. */
    String location();

    /** The name by which the downstream tells a table from others: folded where it ignores letter case. May have to ask it. */
    TableName claimName(TableName table);

    /**
     * Opens the connection through which a node writes. Any earlier one, of any process, is ended first, and has
     * rolled back or finished its last statement when this returns.
     */
    DownstreamConnection connect(NodeId node);

    DownstreamChecks checks();

    /** Empty for a log, and for a server of another kind than the upstream. */
    default Optional<Replica> replica() {
        return Optional.empty();
    }

    /** What nodes leave in a server of this kind, and so in its changes. Empty for a log, which is no node's way back. */
    default Optional<Bookkeeping> bookkeeping(NodeId reader) {
        return Optional.empty();
    }
}
