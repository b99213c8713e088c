package io.drainer.mysql.checks.server;

import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** The upstream's max_allowed_packet bounds its values, and the downstream's bounds those that can be written to it. */
public record PacketSizeCheck(CheckedServer upstream, CheckedServer downstream) implements Check {
    @Override
    public Verdict judge() {
        long needed = Long.parseLong(upstream.variable("max_allowed_packet"));
        long allowed = Long.parseLong(downstream.variable("max_allowed_packet"));
        String message = "max_allowed_packet is %d downstream and %d upstream".formatted(allowed, needed);
        return allowed >= needed
                ? Verdict.pass(message)
                : Verdict.warn(
                        message + ", so a very large value would stop the node",
                        Wording.sql(
                                "SET %s max_allowed_packet = %d"
                                        .formatted(downstream.version().isTidb() ? "GLOBAL" : "PERSIST", needed),
                                "on the downstream"));
    }
}
