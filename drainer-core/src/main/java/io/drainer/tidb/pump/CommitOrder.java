package io.drainer.tidb.pump;

import io.drainer.tidb.cluster.Pump;
import io.drainer.tidb.wire.Binlogs.Binlog;

/** Guards the order of the merged stream. */
final class CommitOrder {
    private long commitTs;
    /** Of the binlog at that commit ts; 0 while that is the start position. */
    private long startTs;

    CommitOrder(long after) {
        this.commitTs = after;
    }

    /** The last commit ts that has passed. */
    long position() {
        return commitTs;
    }

    /**
     * Whether the binlog is new. A repeat is not: TiDB writes a binlog to a second Pump if the first is slow to answer.
     *
     * @throws MissedTransaction if it is a transaction that should have come earlier
     */
    boolean admit(Binlog binlog, Pump pump) {
        if (binlog.getCommitTs() > commitTs) {
            commitTs = binlog.getCommitTs();
            startTs = binlog.getStartTs();
            return true;
        }
        boolean repeat = binlog.getCommitTs() == commitTs && (startTs == 0 || startTs == binlog.getStartTs());
        if (Merge.isHeartbeat(binlog) || repeat) {
            return false;
        }
        throw new MissedTransaction(pump.toString(), binlog.getCommitTs());
    }
}
