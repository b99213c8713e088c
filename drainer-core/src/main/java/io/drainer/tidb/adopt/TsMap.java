package io.drainer.tidb.adopt;

import com.google.common.base.Ticker;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pairs an upstream commit ts with a timestamp of a downstream TiDB at which the two held the same rows, so that
 * sync-diff-inspector can compare snapshots while both are being written. Takes and logs at most one pair a minute.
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

    public TsMap(Endpoint downstream, Ticker ticker) {
        this.downstream = downstream;
        this.ticker = ticker;
        this.dueAt = ticker.read();
    }

    /** For a downstream that stands exactly at {@code position}, and is not written to until this returns. */
    public Optional<Pair> atRest(Position position) {
        return take(position, () -> {
            try (Session session = Session.open("downstream", downstream)) {
                session.execute("BEGIN");
                return startOf(session.jdbc());
            }
        });
    }

    /** For an open transaction that began when the downstream stood exactly at {@code position}. */
    public Optional<Pair> before(Connection transaction, Position position) {
        return take(position, () -> startOf(transaction));
    }

    private synchronized Optional<Pair> take(Position position, Reading reading) {
        if (!(position instanceof CommitTimestamp primary) || ticker.read() - dueAt < 0) {
            return Optional.empty();
        }
        dueAt = ticker.read() + INTERVAL.toNanos();
        try {
            long secondary = reading.timestamp();
            LOG.info("ts-map: primary-ts {}, secondary-ts {}.", primary, secondary);
            return Optional.of(new Pair(primary.value(), secondary));
        } catch (SQLException | OutageException | DrainerException e) {
            // The last pair stays true, so replication need not stop.
            LOG.warn(
                    "The ts-map was not renewed: {}.",
                    SqlFailure.of(e).map(SqlFailure::describe).orElse(e.getMessage()));
            return Optional.empty();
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
