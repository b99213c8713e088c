package io.drainer.engine.check;

import io.drainer.mysql.checks.binlog.BinlogFilterCheck;
import io.drainer.mysql.checks.binlog.ReplicaUpdatesCheck;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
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

    void require(Endpoint endpoint, Function<CheckedServer, Inventory> inventory, boolean reconnected) {
        if (!reconnected && !mayBecomeReplica) {
            return;
        }
        Verdicts verdicts = new Verdicts(waived, true);
        try (CheckedServer upstream = CheckedServer.connect("upstream", endpoint)) {
            verdicts.judge(
                    CheckName.BINLOG_FILTER, new BinlogFilterCheck(upstream, () -> inventory.apply(upstream), false));
            verdicts.judge(CheckName.REPLICA_UPDATES, new ReplicaUpdatesCheck(upstream));
        }
        note(verdicts);
        verdicts.requireNoFailure();
    }
}
