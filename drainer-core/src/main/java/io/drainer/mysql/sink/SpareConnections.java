package io.drainer.mysql.sink;

import io.drainer.mysql.server.Session;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Keeps lanes from taking the last connections. The application needs the server's. The account's are needed by the
 * checkpoint store, by commands, and above all by a successor, which has to log in before it can end a frozen node's lanes.
 */
final class SpareConnections {
    private static final int KEPT_FREE = 4;
    private static final Pattern HOURLY_LIMIT = Pattern.compile("\\bMAX_CONNECTIONS_PER_HOUR [1-9]");

    private record MostConnections(int ofServer, int ofAccount) {}

    private SpareConnections() {}

    /** Why this session, which has just logged in, should not stay as a lane. */
    static Optional<String> whyNone(Session session) {
        MostConnections limits = session.one(
                "SELECT @@max_connections, @@SESSION.max_user_connections",
                row -> new MostConnections(row.getInt(1), row.getInt(2)));
        int connected = session.one("SHOW GLOBAL STATUS LIKE 'Threads_connected'", row -> row.getInt(2));
        if (limits.ofServer - connected < Math.max(KEPT_FREE, limits.ofServer / 10)) {
            return Optional.of("%s is near its max_connections of %d".formatted(session.name(), limits.ofServer));
        }
        if (limits.ofAccount > 0 && limits.ofAccount - connectionsOfAccount(session) < KEPT_FREE) {
            return Optional.of("on %s, the account is near its max_user_connections of %d"
                    .formatted(session.name(), limits.ofAccount));
        }
        return Optional.empty();
    }

    /**
     * Whether the account may log in only so often. Lanes come and go with the load, and even those that are refused could
     * use up the logins that the next outage calls for. So this is asked on the first connection.
     */
    static boolean areRationed(Session session) {
        return session.tryList("SHOW CREATE USER CURRENT_USER()", row -> row.getString(1)).orElse(List.of()).stream()
                .anyMatch(HOURLY_LIMIT.asPredicate());
    }

    private static int connectionsOfAccount(Session session) {
        return session.one(
                "SELECT COUNT(*) FROM information_schema.processlist WHERE user ="
                        + " (SELECT user FROM information_schema.processlist WHERE id = CONNECTION_ID())",
                row -> row.getInt(1));
    }
}
