package io.drainer.mysql.copy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;

/** The position that a copy reads at. */
final class BinlogEnd {
    private BinlogEnd() {}

    /** The end of the binlog, in the form of the node's position. */
    static Position read(Session upstream, Progress node) {
        return continuing(upstream, node, new BinlogState(upstream).endLike(node.position()));
    }

    /** Refuses a position of this server that is behind the node: a copy from there would miss changes. */
    static Position continuing(Session upstream, Progress node, Position end) {
        if (!end.covers(node.position())
                || (end instanceof BinlogOffset
                        && !node.upstreamId().isEmpty()
                        && !node.upstreamId().equals(new BinlogState(upstream).serverUuid()))) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s stands at %s, which does not continue the node's position %s, so no table can be copied from it"
                            .formatted(upstream.name(), end, node.position()),
                    "point [source] at the server that the node follows, or let this one catch up");
        }
        return end;
    }
}
