package io.drainer.mysql.verify;

import io.drainer.mysql.server.Session;
import io.drainer.spi.verify.Unsettled;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The commits of a semi-synchronous upstream. While one waits for a replica, it is in the binlog, and so may be
 * downstream, but the upstream's readers do not see it. A GTID set leaves it out; a file and offset does not, and nor do MariaDB's GTIDs.
 *
 * @param waiting how many sessions wait now
 * @param ended how many waits have ended
 */
record PendingCommits(long waiting, long ended) {
    /** One group of commits waits for the replica, and one more can be in the binlog behind it. */
    private static final int MOST_GROUPS = 2;

    static PendingCommits read(Session session) {
        long waiting = 0;
        long ended = 0;
        for (Map.Entry<String, String> status : session.list(
                "SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%'", row -> Map.entry(row.getString(1), row.getString(2)))) {
            if (status.getKey().endsWith("_wait_sessions")) {
                waiting += Long.parseLong(status.getValue());
            } else if (status.getKey().matches(".*_(yes|no)_tx")) {
                ended += Long.parseLong(status.getValue());
            }
        }
        return new PendingCommits(waiting, ended);
    }

    /**
     * Returns once all that is in the binlog now is visible.
     *
     * @throws Unsettled if that takes too long
     */
    static void await(Supplier<PendingCommits> upstream, BooleanSupplier tryAgain) {
        PendingCommits first = upstream.get();
        for (PendingCommits now = first;
                now.waiting > 0 && now.ended - first.ended < MOST_GROUPS;
                now = upstream.get()) {
            if (!tryAgain.getAsBoolean()) {
                throw new Unsettled("a commit upstream is still waiting for a semi-synchronous replica");
            }
        }
    }
}
