package io.drainer.mysql.checks.binlog;

import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

public record BinlogCheck(CheckedServer upstream) implements Check {
    @Override
    public Verdict judge() {
        return upstream.isOn("log_bin")
                ? Verdict.pass("log_bin is ON")
                : Verdict.fail(
                        upstream.name() + " writes no binlog",
                        "remove skip-log-bin and disable-log-bin from its options, and restart it");
    }
}
