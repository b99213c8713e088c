package io.drainer.mysql.checks.server;

import io.drainer.mysql.server.ServerVersion;
import io.drainer.mysql.sink.TidbSession;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

public record DownstreamVersionCheck(String server, ServerVersion version) implements Check {
    private static final String FIX = "use MySQL 8.0 or later, or TiDB 7.1 or later";

    @Override
    public Verdict judge() {
        if (version.isTidb()) {
            return TidbSession.objection(version.text(), server)
                    .map(Verdict::fail)
                    .orElse(Verdict.pass("TiDB " + version.text()));
        }
        if (version.isMariaDb()) {
            return Verdict.fail(
                    "%s is MariaDB (version %s), which lacks MySQL's JSON type and some of its SQL"
                            .formatted(server, version.text()),
                    FIX);
        }
        if (version.isAtLeast(8, 0)) {
            return Verdict.pass("MySQL " + version.text());
        }
        String old = "%s is MySQL %s, which ".formatted(server, version.text());
        return version.isAtLeast(5, 7)
                ? Verdict.warn(old + "is untested, and may refuse a newer upstream's DDL", FIX)
                : Verdict.fail(old + "is not supported", FIX);
    }
}
