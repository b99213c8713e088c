package io.drainer.mysql.checks.binlog;

import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.ReplicaChannel;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** Without log_replica_updates, a replica's binlog lacks all that it gets from its own source. */
public record ReplicaUpdatesCheck(CheckedServer upstream) implements Check {
    private static final String FIX =
            "add log_replica_updates = ON under [mysqld] in the upstream's options, and restart it";

    @Override
    public Verdict judge() {
        if (upstream.isOn("log_replica_updates") || upstream.isOn("log_slave_updates")) {
            return Verdict.pass("log_replica_updates is ON");
        }
        return !ReplicaChannel.of(upstream).isEmpty()
                ? Verdict.fail(
                        "the upstream is a replica with log_replica_updates OFF, so its source's changes never reach its binlog",
                        FIX + "; or point [source] at its source")
                : Verdict.warn(
                        "log_replica_updates is OFF, so the node will stop if the upstream becomes a replica", FIX);
    }
}
