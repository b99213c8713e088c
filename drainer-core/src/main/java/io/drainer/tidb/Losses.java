package io.drainer.tidb;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.tidb.cluster.Pump;
import io.drainer.tidb.cluster.Registry;
import io.drainer.tidb.pump.MissedTransaction;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Refuses a position from which the stream would go on without some transactions.
 *
 * @param accepted the commit timestamps in ignore-txn-commit-ts, by which the user accepts a loss
 */
record Losses(Registry registry, Set<Long> accepted) {
    void requireNoneMissed(StreamMemory memory) {
        long missed = memory.missedCommitTs();
        if (missed != 0 && !accepted.contains(missed)) {
            throw new MissedTransaction("a Pump", missed).refusal();
        }
    }

    /**
     * A closing Pump waits until every drainer that is not offline has passed its last transaction, and writes only
     * heartbeats meanwhile. So any such drainer that stands at or before the position shows that nothing is lost: this
     * node, or the Go drainer that it succeeds.
     */
    void requireNoPumpLeft(List<Pump> pumps, long position) {
        Optional<Pump> gone = pumps.stream()
                .filter(pump -> pump.isOffline() && pump.maxCommitTs() > position)
                .filter(pump -> !accepted.contains(pump.maxCommitTs()))
                .max(Comparator.comparingLong(Pump::maxCommitTs));
        if (gone.isPresent() && !registry.hasDrainerUpTo(position)) {
            long last = gone.get().maxCommitTs();
            throw new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "Pump %s went offline with binlogs up to commit ts %d, and waited for no drainer at the position %d"
                            .formatted(gone.get().nodeId(), last, position),
                    "copy the tables at a later commit ts, and give that to 'drainer checkpoint set' or as a first initial-commit-ts; or, if the Pump took no writes after the position, add %d to ignore-txn-commit-ts"
                            .formatted(last));
        }
    }
}
