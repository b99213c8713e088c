package io.drainer.tidb.adopt;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.state.ResumeState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the {@link TsMap} of a downstream TiDB at those saves where it stands exactly at a commit ts: with no replay,
 * DDL or copy under way.
 */
final class SnapshotPairs {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotPairs.class);

    private final Optional<Endpoint> downstream;

    private boolean asked;
    private @Nullable TsMap map;

    /** The position of the last save, if the downstream held exactly that. */
    private @Nullable Position exact;

    SnapshotPairs(Optional<Endpoint> downstream) {
        this.downstream = downstream;
    }

    /** After a save outside any transaction. */
    synchronized Optional<TsMap.Pair> saved(NodeId node, Checkpoint checkpoint) {
        exact = exactPosition(node, checkpoint);
        return map == null || exact == null ? Optional.empty() : map.atRest(exact);
    }

    /** After a save in an open transaction, whose snapshot is still the one of the position before. */
    synchronized Optional<TsMap.Pair> saving(
            NodeId node, Connection transaction, @Nullable Position from, Checkpoint next) {
        Position before = exact;
        exact = exactPosition(node, next);
        return map == null || before == null || !before.equals(from)
                ? Optional.empty()
                : map.before(transaction, before);
    }

    private @Nullable Position exactPosition(NodeId node, Checkpoint checkpoint) {
        if (!(checkpoint.position() instanceof CommitTimestamp)
                || checkpoint.upstreamId().isEmpty()
                || !isTidb()) {
            return null;
        }
        ResumeState state = ResumeState.of(node, checkpoint);
        return state.replay() == null && state.intent() == null && !state.copy().isUnderWay()
                ? checkpoint.position()
                : null;
    }

    /** By the server's own word, as for the SQL that is sent to it. */
    private boolean isTidb() {
        if (!asked && downstream.isPresent()) {
            try (Connection connection = Connections.open(downstream.get())) {
                boolean tidb =
                        Queries.text(connection, "SELECT VERSION()").orElse("").contains("TiDB");
                map = tidb ? new TsMap(downstream.get(), Ticker.systemTicker()) : null;
                asked = true;
            } catch (SQLException e) {
                LOG.debug("Leaving the ts-map to the next save", e);
            }
        }
        return map != null;
    }
}
