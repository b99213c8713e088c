package io.drainer.mysql.checks.server;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a server lets an account use. A node takes a limit that it has reached for an outage, and would wait for ever for one
 * that is too low.
 *
 * @param connections how many at a time
 * @param hourly by the name that ALTER USER gives each limit; only those that are set
 */
public record AccountLimits(CheckedServer server, int connections, Map<String, Long> hourly) {
    /** Upstream the binlog dump, and one for questions. Downstream one that applies, and one that reads definitions. */
    private static final int STREAM_CONNECTIONS = 2;

    private static final int COPY_CONNECTIONS = 3;
    private static final int AMPLE_CONNECTIONS = 12;

    /** The lease is renewed every second. */
    private static final int HOURLY_RENEWALS = 3600;

    private static final Pattern HOURLY = Pattern.compile(" (MAX_[A-Z]+_PER_HOUR) ([0-9]+)");
    private static final Verdict PASS = Verdict.pass("no limit on an account is in the way");

    public static AccountLimits of(CheckedServer server) {
        Map<String, Long> hourly =
                server.listOrNone("SHOW CREATE USER CURRENT_USER()", row -> row.getString(1)).stream()
                        .flatMap(account -> HOURLY.matcher(account).results())
                        .collect(toImmutableMap(limit -> limit.group(1), limit -> Long.valueOf(limit.group(2))));
        return new AccountLimits(server, server.catalog().connectionLimit(), hourly);
    }

    /** Whether a further connection, with a few queries a second, takes nothing from replication. */
    public boolean leaveRoom() {
        return connections >= AMPLE_CONNECTIONS && hourly.isEmpty();
    }

    /** A checkpoint store on the server takes another connection, and writes the lease. */
    public Verdict judge(Startup startup, boolean holdsStore) {
        if (leaveRoom()) {
            return PASS;
        }
        Map<String, Long> set = new TreeMap<>(hourly);
        if (connections < AMPLE_CONNECTIONS) {
            set.put("MAX_USER_CONNECTIONS", (long) connections);
        }
        String account = server.grants().account();
        String limits = Joiner.on(" and ").withKeyValueSeparator(" ").join(set);
        String message = "on %s, %s has %s".formatted(server.name(), account, limits);
        String raised = set.keySet().stream()
                .map(limit -> limit + " " + (limit.endsWith("HOUR") ? 0 : 3 * AMPLE_CONNECTIONS))
                .collect(joining(" "));
        String fix = Fixes.sql("ALTER USER %s WITH %s".formatted(account, raised), server.where());
        int needed = STREAM_CONNECTIONS + (startup.copies() ? COPY_CONNECTIONS : 0) + (holdsStore ? 1 : 0);
        if (connections < needed) {
            return Verdict.fail(message + ", and the node needs %d connections".formatted(needed), fix);
        }
        boolean starves = Stream.of("MAX_QUERIES_PER_HOUR", "MAX_UPDATES_PER_HOUR")
                .anyMatch(limit -> hourly.getOrDefault(limit, Long.MAX_VALUE) < HOURLY_RENEWALS);
        if (holdsStore && starves) {
            return Verdict.fail(
                    message + ", and even an idle node writes %d times an hour".formatted(HOURLY_RENEWALS), fix);
        }
        return hourly.isEmpty() ? PASS : Verdict.warn(message + ", so the node may have to wait", fix);
    }
}
