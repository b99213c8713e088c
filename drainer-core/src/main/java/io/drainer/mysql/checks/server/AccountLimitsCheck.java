package io.drainer.mysql.checks.server;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import io.drainer.mysql.checks.facts.AccountLimits;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A node takes a limit that it has reached for an outage, and would wait for ever for one that is too low. */
public record AccountLimitsCheck(CheckedServer server, int needed, int hourlyWrites) implements Check {
    /** The binlog dump, and one for questions. */
    private static final int UPSTREAM_CONNECTIONS = 2;

    /** One that applies, and one that reads definitions. A store there takes another. */
    private static final int DOWNSTREAM_CONNECTIONS = 2;

    private static final int COPY_CONNECTIONS = 3;

    /** The lease is renewed every second. */
    private static final int HOURLY_RENEWALS = 3600;

    private static final Verdict PASS = Verdict.pass("no limit on an account is in the way");

    public static Check ofUpstream(CheckedServer server, Startup startup) {
        return new AccountLimitsCheck(server, UPSTREAM_CONNECTIONS + forCopy(startup), 0);
    }

    public static Check ofDownstream(CheckedServer server, Startup startup) {
        int connections = DOWNSTREAM_CONNECTIONS + forCopy(startup);
        return startup.store().joinsTransactions()
                ? new AccountLimitsCheck(server, connections + 1, HOURLY_RENEWALS)
                : new AccountLimitsCheck(server, connections, 0);
    }

    private static int forCopy(Startup startup) {
        return startup.copies() ? COPY_CONNECTIONS : 0;
    }

    @Override
    public Verdict judge() {
        AccountLimits limits = server.limits();
        if (limits.leaveRoom()) {
            return PASS;
        }

        Map<String, Long> set = new TreeMap<>(limits.hourly());
        if (limits.connections() < AccountLimits.AMPLE_CONNECTIONS) {
            set.put("MAX_USER_CONNECTIONS", (long) limits.connections());
        }
        String account = server.grants().account();
        String message = "on %s, %s has %s"
                .formatted(
                        server.name(),
                        account,
                        Joiner.on(" and ").withKeyValueSeparator(" ").join(set));
        String fix = Fixes.sql(
                set.keySet().stream()
                        .map(limit ->
                                limit + (limit.endsWith("HOUR") ? " 0" : " " + 3 * AccountLimits.AMPLE_CONNECTIONS))
                        .collect(joining(" ", "ALTER USER " + account + " WITH ", "")),
                "on the " + server.role());
        if (limits.connections() < needed) {
            return Verdict.fail(message + ", and the node needs %d connections".formatted(needed), fix);
        }
        boolean starves = Stream.of("MAX_QUERIES_PER_HOUR", "MAX_UPDATES_PER_HOUR")
                .anyMatch(limit -> limits.hourly().getOrDefault(limit, Long.MAX_VALUE) < hourlyWrites);
        if (starves) {
            return Verdict.fail(
                    message + ", and even an idle node writes %d times an hour".formatted(hourlyWrites), fix);
        }
        return limits.hourly().isEmpty() ? PASS : Verdict.warn(message + ", so the node may have to wait", fix);
    }
}
