package io.drainer.tidb.adopt;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.Trait;
import io.drainer.state.ResumeState;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pairs an upstream commit ts with a timestamp of a downstream TiDB at which the two held the same rows, so that
 * sync-diff-inspector can compare snapshots while both are being written. It takes and logs at most one pair a minute,
 * at a save with no replay, DDL or copy under way.
 */
public final class TsMap {
    private static final Logger LOG = LoggerFactory.getLogger(TsMap.class);
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    /** TiDB Binlog's {@code primary-ts} and {@code secondary-ts}. */
    public record Pair(long primary, long secondary) {}

    private interface Reading {
        long timestamp() throws SQLException;
    }

    private final Endpoint downstream;
    private final Ticker ticker;
    private long dueAt;
    /** Null until the downstream has been asked. */
    private @Nullable Boolean hasTimestamps;
    /** The position of the last save, if the downstream held exactly that. */
    private @Nullable Position exact;

    private @Nullable Pair last;

    public TsMap(Endpoint downstream, Ticker ticker) {
        this.downstream = downstream;
        this.ticker = ticker;
        this.dueAt = ticker.read();
    }

    /** The newest pair. Each stays true for ever. */
    public synchronized Optional<Pair> last() {
        return Optional.ofNullable(last);
    }

    /** After a save, in an open transaction or outside any. */
    synchronized void saved(@Nullable Position from, Checkpoint next, @Nullable Connection transaction) {
        Position before = exact;
        exact = isExact(next) ? next.position() : null;
        if (transaction == null && exact != null) {
            atRest(exact);
        } else if (transaction != null && before != null && before.equals(from)) {
            // The transaction's snapshot is still that of the position before.
            take(before, () -> startOf(transaction));
        }
    }

    private boolean isExact(Checkpoint checkpoint) {
        return checkpoint.position() instanceof CommitTimestamp
                && !checkpoint.upstreamId().isEmpty()
                && hasTimestamps()
                && ResumeState.isExact(checkpoint);
    }

    private boolean hasTimestamps() {
        if (hasTimestamps == null) {
            try (Session session = Session.open("downstream", downstream)) {
                hasTimestamps = session.has(Trait.TIMESTAMP_READS);
            } catch (OutageException | DrainerException e) {
                LOG.debug("Leaving the ts-map to the next save", e);
                return false;
            }
        }
        return hasTimestamps;
    }

    /** For a downstream that stands exactly at {@code position}, and is not written to until this returns. */
    public void atRest(Position position) {
        take(position, () -> {
            try (Session session = Session.open("downstream", downstream)) {
                session.execute("BEGIN");
                return startOf(session.jdbc());
            }
        });
    }

    private synchronized void take(Position position, Reading reading) {
        if (!(position instanceof CommitTimestamp primary) || ticker.read() - dueAt < 0) {
            return;
        }
        dueAt = ticker.read() + INTERVAL.toNanos();
        try {
            last = new Pair(primary.value(), reading.timestamp());
            LOG.info("ts-map: primary-ts {}, secondary-ts {}.", primary, last.secondary());

        } catch (SQLException | OutageException | DrainerException e) {
            // The last pair stays true, so replication need not stop.
            LOG.warn(
                    "The ts-map was not renewed: {}.",
                    SqlFailure.of(e).map(SqlFailure::describe).orElse(e.getMessage()));
        }
    }

    private static long startOf(Connection transaction) throws SQLException {
        try (Statement statement = transaction.createStatement();
                ResultSet row = statement.executeQuery("SELECT @@tidb_current_ts")) {
            if (!row.next() || row.getLong(1) == 0) {
                throw new SQLException("the downstream shows no open transaction");
            }
            return row.getLong(1);
        }
    }
}
