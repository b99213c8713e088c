package io.drainer.tidb.adopt;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.state.ResumeState;
import java.sql.Connection;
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

    private Optional<TsMap.Pair> last = Optional.empty();
    private boolean asked;
    private @Nullable TsMap map;

    /** The position of the last save, if the downstream held exactly that. */
    private @Nullable Position exact;

    SnapshotPairs(Optional<Endpoint> downstream) {
        this.downstream = downstream;
    }

    /** The newest pair, which stays true for ever. */
    synchronized Optional<TsMap.Pair> last() {
        return last;
    }

    /** After a save outside any transaction. */
    synchronized void saved(Checkpoint checkpoint) {
        exact = exactPosition(checkpoint);
        if (map != null && exact != null) {
            last = map.atRest(exact).or(this::last);
        }
    }

    /** After a save in an open transaction, whose snapshot is still the one of the position before. */
    synchronized void saving(Connection transaction, @Nullable Position from, Checkpoint next) {
        Position before = exact;
        exact = exactPosition(next);
        if (map != null && before != null && before.equals(from)) {
            last = map.before(transaction, before).or(this::last);
        }
    }

    private @Nullable Position exactPosition(Checkpoint checkpoint) {
        boolean isExact = checkpoint.position() instanceof CommitTimestamp
                && !checkpoint.upstreamId().isEmpty()
                && isTidb()
                && ResumeState.isExact(checkpoint);
        return isExact ? checkpoint.position() : null;
    }

    /** By the server's own word, as for the SQL that is sent to it. */
    private boolean isTidb() {
        if (!asked && downstream.isPresent()) {
            try (Session session = Session.open("downstream", downstream.get())) {
                map = session.has(Trait.TIMESTAMP_READS) ? new TsMap(downstream.get(), Ticker.systemTicker()) : null;
                asked = true;
            } catch (OutageException | DrainerException e) {
                LOG.debug("Leaving the ts-map to the next save", e);
            }
        }
        return map != null;
    }
}
