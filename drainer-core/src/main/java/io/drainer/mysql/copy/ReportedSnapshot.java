package io.drainer.mysql.copy;

import com.google.common.base.Stopwatch;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.DomainState;
import io.drainer.spi.ContentionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Starts a snapshot on MariaDB, which reports its place in the binlog, so that it needs neither a lock nor a quiet moment.
 * That report can be wrong in two ways.
 *
 * <p>It may cover an XA COMMIT that has {@linkplain PreparedXa not reached InnoDB}. So none may be under way when we begin,
 * and none may begin from then until the snapshot.
 *
 * <p>The server passes the place through two variables that all sessions share, and any session's SHOW STATUS overwrites
 * them. So it is read several times, in two requests, and all readings must agree.
 */
final class ReportedSnapshot {
    /** Not READ ONLY: to tell any default of a table, MariaDB opens for writing the sequences that its defaults read. */
    static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT";

    private static final String PLACE = "SHOW SESSION STATUS LIKE 'Binlog\\_snapshot\\_%'";

    private ReportedSnapshot() {}

    /**
     * Returns the snapshot's position, in the form of {@code like}. It covers all that the binlog held before this call.
     * Empty if an XA transaction is in the way.
     *
     * @param waiting the prepared XA transactions that are known not to be committing
     */
    static Optional<Position> start(Session reader, Position like, Set<String> waiting) {
        BinlogState binlog = new BinlogState(reader);
        BinlogOffset before = binlog.end();
        Position known = binlog.endLike(like);
        String xaCommits = xaCommits(reader);
        if (!waiting.containsAll(PreparedXa.list(reader))) {
            return Optional.empty();
        }
        BinlogOffset place = startCovering(reader, binlog.end());
        if (!xaCommits(reader).equals(xaCommits)) {
            return Optional.empty();
        }
        return Optional.of(
                known instanceof DomainGtids gtids
                        ? loggedBetween(reader, before, place)
                                .flatMap(logged -> advanced(gtids, logged))
                                .orElseGet(() -> new DomainState(reader).at(place))
                        : place);
    }

    /** How many have begun. */
    private static String xaCommits(Session reader) {
        return reader.one("SHOW GLOBAL STATUS LIKE 'Com_xa_commit'", row -> row.getString(2));
    }

    /** Empty if the server cannot show them, or has no checksums: it would walk the whole file, and commit nothing meanwhile. */
    private static Optional<List<DomainGtids.Gtid>> loggedBetween(
            Session reader, BinlogOffset start, BinlogOffset end) {
        if (!start.equals(end) && reader.text("SELECT @@GLOBAL.binlog_checksum").equals("NONE")) {
            return Optional.empty();
        }
        try {
            return Optional.of(LoggedChanges.between(reader, start, end).gtids());
        } catch (ContentionException unreadable) {
            return Optional.empty();
        }
    }

    /** A transaction is in the binlog before it shows, and for long if it waits for a semi-synchronous replica. */
    private static BinlogOffset startCovering(Session reader, BinlogOffset end) {
        Stopwatch trying = Stopwatch.createStarted();
        do {
            List<List<String>> readings =
                    new ArrayList<>(reader.listEach(List.of(START, PLACE, PLACE, PLACE), row -> row.getString(2)));
            readings.addAll(reader.listEach(List.of(PLACE, PLACE, PLACE), row -> row.getString(2)));
            BinlogOffset place = new BinlogOffset(
                    readings.get(0).get(0), Long.parseLong(readings.get(0).get(1)));
            if (Set.copyOf(readings).size() == 1 && place.covers(end)) {
                return place;
            }
        } while (trying.elapsed().compareTo(QuietMoment.PATIENCE) < 0);
        throw new ContentionException("the upstream is slow to commit what it has logged");
    }

    /**
     * Spares the server reading a whole binlog file for each table. {@code known} may hold the first of these GTIDs already.
     * Empty if another server has taken over a domain, since numbers then do not tell which.
     */
    private static Optional<DomainGtids> advanced(DomainGtids known, List<DomainGtids.Gtid> logged) {
        DomainGtids position = known;
        for (DomainGtids.Gtid next : logged) {
            if (known.last(next.domain())
                    .filter(last -> last.server() == next.server())
                    .isEmpty()) {
                return Optional.empty();
            }
            position = position.stepTo(next).map(position::plus).orElse(position);
        }
        return Optional.of(position);
    }
}
