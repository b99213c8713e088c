package io.drainer.mysql.checks.binlog;

import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** A write that is logged as SQL text cannot be repeated exactly, and MIXED logs most of them so. */
public record FormatCheck(CheckedServer upstream) implements Check {
    @Override
    public Verdict judge() {
        String format = upstream.variable("binlog_format");
        // The variable is deprecated. A server without it logs only rows.
        return format.equals("ROW") || format.isEmpty()
                ? Verdict.pass("binlog_format is ROW")
                : Verdict.fail(
                        "binlog_format is %s, and a write that is logged as a statement stops the node"
                                .formatted(format),
                        Wording.sql("SET PERSIST binlog_format = ROW", "on the upstream; then reconnect its clients"));
    }
}
