package io.drainer.check.round;

import io.drainer.check.CheckName;
import io.drainer.check.Verdict;
import io.drainer.check.binlog.BinlogFilterCheck;
import io.drainer.check.binlog.ReplicaUpdatesCheck;
import io.drainer.check.facts.Inventory;
import io.drainer.check.facts.Server;
import io.drainer.sql.Endpoint;
import java.util.Set;
import java.util.function.Function;

/**
 * Repeats the checks of what an upstream leaves out of its binlog, since that leaves no gap for the stream to show. The
 * options change only with a restart or a failover. But without log_replica_updates, a server may become a replica at any
 * time.
 */
final class BinlogRecheck {
    private final Set<CheckName> waived;
    private volatile boolean mayBecomeReplica;

    BinlogRecheck(Set<CheckName> waived) {
        this.waived = waived;
    }

    void note(Verdicts round) {
        Verdict verdict = round.all().get(CheckName.REPLICA_UPDATES);
        mayBecomeReplica =
                verdict != null && verdict.level() == Verdict.Level.WARN && !waived.contains(CheckName.REPLICA_UPDATES);
    }

    void require(Endpoint endpoint, Function<Server, Inventory> inventory, boolean reconnected) {
        if (!reconnected && !mayBecomeReplica) {
            return;
        }
        Verdicts verdicts = new Verdicts(waived, true);
        try (Server upstream = Server.connect("upstream", endpoint)) {
            verdicts.judge(
                    CheckName.BINLOG_FILTER, new BinlogFilterCheck(upstream, () -> inventory.apply(upstream), false));
            verdicts.judge(CheckName.REPLICA_UPDATES, new ReplicaUpdatesCheck(upstream));
        }
        note(verdicts);
        verdicts.requireNoFailure();
    }
}
