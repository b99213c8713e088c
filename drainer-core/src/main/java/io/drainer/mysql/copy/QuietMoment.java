package io.drainer.mysql.copy;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Session;
import io.drainer.spi.ContentionException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Starts a snapshot at a known position with no lock at all, by starting one after another until no transaction was
 * committing meanwhile. Transactions that are merely open do not matter.
 *
 * <p>A transaction that commits takes its GTID, is written to the binlog, becomes visible, and then moves its GTID from
 * gtid_owned to gtid_executed. So if gtid_executed is the same before and after a snapshot starts, and between the two
 * nothing is owned, the snapshot holds exactly that set. By file and offset it is the other way round, since the end of
 * the binlog moves first: all before it must have committed when the snapshot starts, and nothing may be added.
 *
 * <p>An attempt is one request, so the moment need not be as long as a round trip.
 */
final class QuietMoment {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final String EXECUTED_GTIDS = "SELECT @@GLOBAL.gtid_executed";
    private static final String OWNED_GTIDS = "SELECT @@GLOBAL.gtid_owned";
    private static final String ANONYMOUS_COMMITS = "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'";

    private QuietMoment() {}

    /** Returns the snapshot's position, in the form of {@code like}. */
    static Position startSnapshot(Session reader, Position like) {
        Stopwatch trying = Stopwatch.createStarted();
        while (trying.elapsed().compareTo(PATIENCE) < 0) {
            Optional<Position> position = like instanceof GtidSet ? byGtid(reader) : byOffset(reader);
            if (position.isPresent()) {
                return position.get();
            }
        }
        throw new ContentionException("it is never free of writers, and the upstream was never between two commits");
    }

    private static Optional<Position> byGtid(Session reader) {
        List<List<String>> rows = firstRows(reader, EXECUTED_GTIDS, START, OWNED_GTIDS, EXECUTED_GTIDS);
        return rows.get(1).get(0).isEmpty() && rows.get(0).equals(rows.get(2))
                ? Optional.of(GtidSet.parse(rows.get(0).get(0)))
                : Optional.empty();
    }

    private static Optional<Position> byOffset(Session reader) {
        String end = reader.flavour().binlogStatusQuery();
        List<List<String>> rows = firstRows(reader, end, ANONYMOUS_COMMITS, OWNED_GTIDS, START, end);
        List<String> before = rows.get(0).subList(0, 2);
        return rows.get(1).get(1).equals("0")
                        && rows.get(2).get(0).isEmpty()
                        && before.equals(rows.get(3).subList(0, 2))
                ? Optional.of(new BinlogOffset(before.get(0), Long.parseLong(before.get(1))))
                : Optional.empty();
    }

    /** The first row of each statement that gives any. */
    private static List<List<String>> firstRows(Session server, String... statements) {
        List<List<List<String>>> results = server.listEach(List.of(statements), QuietMoment::values);
        checkState(!results.contains(List.<List<String>>of()), "the upstream does not say where its binlog stands");
        return Lists.transform(results, rows -> rows.get(0));
    }

    private static List<String> values(ResultSet result) throws SQLException {
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            values.add(Strings.nullToEmpty(result.getString(column)));
        }
        return values;
    }
}
