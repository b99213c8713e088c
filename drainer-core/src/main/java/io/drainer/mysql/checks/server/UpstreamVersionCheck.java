package io.drainer.mysql.checks.server;

import io.drainer.mysql.server.ServerVersion;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

public record UpstreamVersionCheck(String server, ServerVersion version) implements Check {
    @Override
    public Verdict judge() {
        return version.objection(server).map(Verdict::fail).orElseGet(() -> Verdict.pass("MySQL " + version.text()));
    }
}
