package io.drainer.mysql.copy;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.ContentionException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Starts a snapshot at a known position with no lock at all, by starting one after another until no transaction was
 * committing meanwhile. Transactions that are merely open do not matter.
 *
 * <p>A transaction that commits takes its GTID, is written to the binlog, becomes visible, and then moves its GTID from
 * gtid_owned to gtid_executed. So if gtid_executed is the same before and after a snapshot starts, and between the two
 * nothing is owned, the snapshot holds exactly that set. By file and offset it is the other way round, since the end of
 * the binlog moves first: all before it must have committed when the snapshot starts, and nothing may be added.
 *
 * <p>On MySQL 5.7, an XA transaction may be visible {@linkplain PreparedXa before or after} it counts as executed. So there the
 * request also lists those that are prepared.
 *
 * <p>An attempt is one request, so the moment need not be as long as a round trip.
 */
final class QuietMoment {
    static final Duration PATIENCE = Duration.ofSeconds(2);

    static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final String EXECUTED_GTIDS = "SELECT @@GLOBAL.gtid_executed";
    static final String OWNED_GTIDS = "SELECT @@GLOBAL.gtid_owned";
    private static final String ANONYMOUS_COMMITS = "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'";

    private final Session reader;
    /** The prepared XA transactions that are known not to be committing. */
    private final Set<String> waiting;

    private QuietMoment(Session reader, Set<String> waiting) {
        this.reader = reader;
        this.waiting = waiting;
    }

    /** Returns the snapshot's position, in the form of {@code like}. */
    static Position startSnapshot(Session reader, Position like) {
        Set<String> before = mindsXa(reader) ? PreparedXa.list(reader) : Set.of();
        return new QuietMoment(reader, Set.of()).start(like).orElseGet(() -> {
            if (before.isEmpty() || Collections.disjoint(before, PreparedXa.list(reader))) {
                throw new ContentionException(
                        "it is never free of writers, and the upstream was never between two commits");
            }
            return PreparedXa.startDespite(reader, waiting -> new QuietMoment(reader, waiting).start(like));
        });
    }

    private static boolean mindsXa(Session reader) {
        return !reader.has(Trait.LOCKS_AWAIT_XA);
    }

    private Optional<Position> start(Position like) {
        Stopwatch trying = Stopwatch.createStarted();
        while (trying.elapsed().compareTo(PATIENCE) < 0) {
            Optional<Position> position = like instanceof GtidSet ? byGtid() : byOffset();
            if (position.isPresent()) {
                return position;
            }
        }
        return Optional.empty();
    }

    private Optional<Position> byGtid() {
        List<List<String>> rows = firstRows(EXECUTED_GTIDS, START, OWNED_GTIDS, EXECUTED_GTIDS);
        return !rows.isEmpty() && rows.get(1).get(0).isEmpty() && rows.get(0).equals(rows.get(2))
                ? Optional.of(GtidSet.parse(rows.get(0).get(0)))
                : Optional.empty();
    }

    private Optional<Position> byOffset() {
        String end = reader.flavour().binlogStatusQuery();
        List<List<String>> rows = firstRows(end, ANONYMOUS_COMMITS, OWNED_GTIDS, START, end);
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        List<String> before = rows.get(0).subList(0, 2);
        return rows.get(1).get(1).equals("0")
                        && rows.get(2).get(0).isEmpty()
                        && before.equals(rows.get(3).subList(0, 2))
                ? Optional.of(new BinlogOffset(before.get(0), Long.parseLong(before.get(1))))
                : Optional.empty();
    }

    /** The first row of each statement that gives any. None at all if a prepared XA transaction spoils the attempt. */
    private List<List<String>> firstRows(String... statements) {
        List<String> request = new ArrayList<>(List.of(statements));
        int start = request.indexOf(START);
        if (mindsXa(reader)) {
            request.add(start, PreparedXa.LISTING);
        }
        List<List<List<String>>> results = reader.listEach(request, QuietMoment::values);
        if (mindsXa(reader) && !results.remove(start).stream().allMatch(waiting::containsAll)) {
            return List.of();
        }
        checkState(!results.contains(List.<List<String>>of()), "the upstream does not say where its binlog stands");
        return Lists.transform(results, rows -> rows.get(0));
    }

    private static List<String> values(ResultSet result) throws SQLException {
        if (result.getMetaData().getColumnLabel(1).equals("formatID")) {
            return List.of(PreparedXa.xid(result));
        }
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            values.add(Strings.nullToEmpty(result.getString(column)));
        }
        return values;
    }
}
