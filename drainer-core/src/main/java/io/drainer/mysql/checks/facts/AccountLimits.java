package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a server lets an account use.
 *
 * @param connections how many at a time
 * @param hourly by the name that ALTER USER gives each limit; only those that are set
 */
public record AccountLimits(int connections, Map<String, Long> hourly) {
    public static final int AMPLE_CONNECTIONS = 12;

    private static final Pattern HOURLY = Pattern.compile(" (MAX_[A-Z]+_PER_HOUR) ([0-9]+)");

    static AccountLimits read(CheckedServer server) {

        String account = String.join(
                "",
                server.session()
                        .tryList("SHOW CREATE USER CURRENT_USER()", row -> row.getString(1))
                        .orElse(List.of()));
        return new AccountLimits(
                server.catalog().connectionLimit(),
                HOURLY.matcher(account)
                        .results()
                        .collect(toImmutableMap(limit -> limit.group(1), limit -> Long.valueOf(limit.group(2)))));
    }

    /** Whether a further connection, with a few queries a second, takes nothing from replication. */
    public boolean leaveRoom() {
        return connections >= AMPLE_CONNECTIONS && hourly.isEmpty();
    }
}
