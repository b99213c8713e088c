package io.drainer.mysql.checks.server;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.AccountLimits;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node takes a limit that it has reached for an outage, and would wait for ever for one that is too low. */
public record AccountLimitsCheck(
        @Nullable CheckedServer upstream, @Nullable CheckedServer downstream, boolean holdsStore, boolean copies)
        implements Check {
    /** The binlog dump, and one for questions. */
    private static final int UPSTREAM_CONNECTIONS = 2;
    /** One that applies, and one that reads definitions. A store there takes another. */
    private static final int DOWNSTREAM_CONNECTIONS = 2;

    private static final int COPY_CONNECTIONS = 3;
    /** The lease is renewed every second. */
    private static final int HOURLY_RENEWALS = 3600;

    @Override
    public Verdict judge() {
        List<Verdict> verdicts = new ArrayList<>();
        if (upstream != null) {
            judge(upstream, UPSTREAM_CONNECTIONS, 0).ifPresent(verdicts::add);
        }
        if (downstream != null) {
            judge(downstream, DOWNSTREAM_CONNECTIONS + (holdsStore ? 1 : 0), holdsStore ? HOURLY_RENEWALS : 0)
                    .ifPresent(verdicts::add);
        }
        return verdicts.stream()
                .max(Comparator.comparing(Verdict::level))
                .orElse(Verdict.pass("no limit on an account is in the way"));
    }

    private Optional<Verdict> judge(CheckedServer server, int connections, int hourlyWrites) {
        AccountLimits limits = server.limits();
        if (limits.leaveRoom()) {
            return Optional.empty();
        }
        int needed = connections + (copies ? COPY_CONNECTIONS : 0);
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
        String fix = Wording.sql(
                set.keySet().stream()
                        .map(limit ->
                                limit + (limit.endsWith("HOUR") ? " 0" : " " + 3 * AccountLimits.AMPLE_CONNECTIONS))
                        .collect(joining(" ", "ALTER USER " + account + " WITH ", "")),
                "on the " + server.side());
        if (limits.connections() < needed) {
            return Optional.of(Verdict.fail(message + ", and the node needs %d connections".formatted(needed), fix));
        }
        boolean starves = Stream.of("MAX_QUERIES_PER_HOUR", "MAX_UPDATES_PER_HOUR")
                .anyMatch(limit -> limits.hourly().getOrDefault(limit, Long.MAX_VALUE) < hourlyWrites);
        if (starves) {
            return Optional.of(Verdict.fail(
                    message + ", and even an idle node writes %d times an hour".formatted(hourlyWrites), fix));
        }
        return limits.hourly().isEmpty()
                ? Optional.empty()
                : Optional.of(Verdict.warn(message + ", so the node may have to wait", fix));
    }
}
