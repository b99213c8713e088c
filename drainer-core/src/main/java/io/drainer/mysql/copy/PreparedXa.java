package io.drainer.mysql.copy;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.spi.ContentionException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * MySQL 5.7 and MariaDB log an XA COMMIT before InnoDB commits it. A snapshot that starts between the two lacks rows that its
 * position covers. XA RECOVER lists the transaction until both are done, but it also lists those that merely await their
 * outcome, which do no harm. Only the binlog tells the two apart. MySQL 5.7 may also take the two steps
 * {@linkplain EarlyXaCommits in the other order}.
 */
final class PreparedXa {
    static final String LISTING = "XA RECOVER";

    private PreparedXa() {}

    static Set<String> list(Session upstream) {
        return Set.copyOf(upstream.list(LISTING, PreparedXa::xid));
    }

    /** A row of the listing, as the binlog writes it. */
    static String xid(ResultSet row) throws SQLException {
        byte[] data = row.getBytes("data");
        int split = row.getInt("gtrid_length");
        HexFormat hex = HexFormat.of();
        return "X'%s',X'%s',%s"
                .formatted(
                        hex.formatHex(data, 0, split),
                        hex.formatHex(data, split, data.length),
                        row.getString("formatID"));
    }

    /**
     * The last resort, since it has the server read its two newest binlog files. A commit that is under way is in one of them.
     *
     * @param starter starts a snapshot unless a transaction is prepared that is not among those that it is given
     */
    static Position startDespite(Session reader, Function<Set<String>, Optional<Position>> starter) {
        BinlogState binlog = new BinlogState(reader);
        Set<String> listed = list(reader);
        List<BinlogState.ListedFile> files = binlog.files();
        BinlogOffset end = binlog.end();
        BinlogOffset from = listed.isEmpty()
                ? end
                : files.get(Math.max(0, files.size() - 2)).start();
        Set<String> waiting = Sets.difference(listed, LoggedChanges.endingInCommit(reader, from, end, listed));
        return starter.apply(waiting)
                .filter(position -> !anyCommitted(reader, waiting, end))
                .orElseThrow(PreparedXa::neverBetweenTwo);
    }

    /** Whether one of these has been committed since that place, or was being committed when this was called. */
    static boolean anyCommitted(Session reader, Set<String> xids, BinlogOffset start) {
        if (xids.isEmpty()) {
            return false;
        }
        if (EarlyXaCommits.arePossible(reader)) {
            reader.execute("DO SLEEP(1)");
        }
        BinlogOffset end = new BinlogState(reader).end();
        return !Collections.disjoint(
                xids, LoggedChanges.between(reader, start, end).xaCommits());
    }

    static ContentionException neverBetweenTwo() {
        return new ContentionException(
                "it is never free of writers, and the upstream was never between two XA transactions");
    }
}
