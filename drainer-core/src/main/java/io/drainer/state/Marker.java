package io.drainer.state;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a checkpoint that is stored elsewhere true to a downstream that can go back in time, by a restore, a crash or a
 * failover to a replica that lags.
 *
 * <p>Each state goes to the downstream first, as a <em>mark</em> under a new stamp and in the transaction of its rows,
 * and then to the store with that stamp. So the mark always tells what the downstream holds:
 *
 * <pre>
 * the checkpoint was set by hand it is taken at its word
 * it has no stamp                it is new or an earlier release's, and counts unless a mark lies ahead of it
 * the stamps are equal           the checkpoint counts, with what was saved in it alone: by commands, or inside a transaction
 * the stamps differ              one of the two has gone back, or a crash came between them: the mark counts
 * there is no mark               the downstream is older than the node's first write, and nothing tells its position
 * </pre>
 *
 * @param downstream null where no marks are kept
 */
public record Marker(NodeId node, @Nullable MarkStore downstream) {
    private static final Logger LOG = LoggerFactory.getLogger(Marker.class);

    /**
     * A store in the downstream needs no marks, since it goes back together with the rows.
     *
     * @param downstream null for a log, which has positions of its own
     */
    public static Marker of(NodeId node, CheckpointStore store, @Nullable MarkStore downstream) {
        return new Marker(node, store.joinsTransactions() ? null : downstream);
    }

    /** The state that the downstream is really in. Changes nothing. */
    public ResumeState reconcile(ResumeState stored) {
        if (downstream == null) {
            // A stamp that outlived the move of the store into the downstream would make a stale mark count.
            return stored.withStamp(null);
        }
        if (stored.stamp() == null) {
            return stored.progress().upstreamId().isEmpty()
                    ? stored
                    : lastMark()
                            .filter(marked -> isAhead(marked.progress(), stored.progress()))
                            .map(marked -> prefer(marked, stored))
                            .orElse(stored);
        }
        ResumeState marked = lastMark().orElseThrow(() -> unmarked(stored));
        if (stored.stamp().equals(marked.stamp())) {
            // A commit that was announced has not happened, or it would have changed the stamp.
            return stored.replay() != null && stored.replay().atomic() ? stored.withReplay(null) : stored;
        }
        return prefer(marked, stored);
    }

    private Optional<ResumeState> lastMark() {
        return downstream == null
                ? Optional.empty()
                : downstream.lastMark(node).map(mark -> ResumeState.of(node, mark));
    }

    private String location() {
        return requireNonNull(downstream).location();
    }

    private static boolean isAhead(Progress marked, Progress stored) {
        return marked.upstreamId().equals(stored.upstreamId())
                && marked.position().covers(stored.position())
                && !stored.position().covers(marked.position());
    }

    private ResumeState prefer(ResumeState marked, ResumeState stored) {
        if (!Objects.equals(marked.copy().filter(), stored.copy().filter())) {
            throw underOtherFilters(stored, marked);
        }
        if (!marked.progress().position().covers(stored.progress().position())) {
            LOG.warn(
                    "The checkpoint of node {} says {}, but {} has gone back to {}, which is what counts.",
                    node,
                    stored.progress().position(),
                    location(),
                    marked.progress().position());
        }
        // A skip holds whenever it was asked for. An order to copy does not: it may be an old one, long carried out.
        Map<Position, Instant> skips = new HashMap<>(marked.skips().asked());
        skips.putAll(stored.skips().asked());
        return marked.withSkips(new Skips(skips));
    }

    /** Where a node without a checkpoint has left the downstream, if it has written there. */
    public Optional<Position> position() {
        return lastMark().map(marked -> marked.progress().position());
    }

    public void erase() {
        if (downstream != null) {
            downstream.eraseMark(node);
        }
    }

    private DrainerException unmarked(ResumeState stored) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                ("node %s stands at %s, but %s has no mark of it in tidb_binlog: it was restored to a time before the node"
                                + " marked it, or without that database, or it is another server")
                        .formatted(node, stored.progress().position(), location()),
                "state the position that the downstream is at with 'drainer checkpoint set POSITION'; if that is not known, set"
                        + " the upstream's present one and 'drainer recopy' every database");
    }

    /** The claims have not gone back with the downstream, so they no longer tell which of its tables are complete. */
    private DrainerException underOtherFilters(ResumeState stored, ResumeState marked) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "node %s stands at %s, but %s is at %s, which it reached under other filters or routes"
                        .formatted(
                                node,
                                stored.progress().position(),
                                location(),
                                marked.progress().position()),
                "use 'drainer checkpoint set %s', and then 'drainer recopy' for %s"
                        .formatted(
                                marked.progress().position(),
                                marked.copy().isUnderWay()
                                        ? "every database, since a copy was under way then"
                                        : "the tables that the two filters treat differently"));
    }
}
