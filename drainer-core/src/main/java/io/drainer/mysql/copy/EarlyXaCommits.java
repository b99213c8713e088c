package io.drainer.mysql.copy;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.spi.ContentionException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * When another connection commits a prepared XA transaction, MySQL 5.7 commits it in InnoDB before it logs it. In between, its
 * tables can be locked, and a snapshot has rows that its position does not cover, which the stream would then bring again.
 *
 * <p>XA RECOVER lists such a transaction, but nothing tells it from one that awaits its outcome. So we wait for all that are
 * listed to end. One that stays counts as waiting if the binlog is moving, and still lacks its commit a second later.
 */
final class EarlyXaCommits {
    /** Writers queue behind our locks for this long. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(200);

    /** The number of a GTID in gtid_owned, and the session that has it. */
    private static final Pattern OWNED_GTID = Pattern.compile("\\d+#\\d+");

    private final Session reader;
    private final Set<String> staying = new HashSet<>();
    private @Nullable BinlogOffset start;

    EarlyXaCommits(Session reader) {
        this.reader = reader;
    }

    static boolean arePossible(Session upstream) {
        return !upstream.has(Trait.LOCKS_AWAIT_XA) && !upstream.has(Trait.SNAPSHOT_POSITIONS);
    }

    /** Comes after the tables are locked, and before the position is read. */
    void await() {
        staying.addAll(PreparedXa.list(reader));
        if (staying.isEmpty()) {
            return;
        }
        start = new BinlogState(reader).end();
        Set<String> committing = ownedGtids();
        Stopwatch waiting = Stopwatch.createStarted();
        while (!staying.isEmpty() && waiting.elapsed().compareTo(LONGEST_WAIT) < 0) {
            staying.retainAll(PreparedXa.list(reader));
        }
        if (!staying.isEmpty() && !Collections.disjoint(committing, ownedGtids())) {
            throw new ContentionException("the upstream is slow to commit, and may be committing an XA transaction");
        }
    }

    /** Comes after the locks are released, since it takes a second if a transaction has stayed. */
    void requireNone() {
        if (start != null && PreparedXa.anyCommitted(reader, staying, start)) {
            throw PreparedXa.neverBetweenTwo();
        }
    }

    private Set<String> ownedGtids() {
        return OWNED_GTID
                .matcher(reader.text(QuietMoment.OWNED_GTIDS))
                .results()
                .map(MatchResult::group)
                .collect(toSet());
    }
}
