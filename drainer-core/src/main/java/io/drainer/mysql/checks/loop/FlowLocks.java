package io.drainer.mysql.checks.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.checks.facts.CheckedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * How a running node tells others where the rows that it writes come from: by user locks on its downstream. Every account
 * may take and test those, wherever the checkpoint is kept, and they end with the node, so that one which has stopped
 * stands in nobody's way. A lock has nothing but its name, and nobody can list the names, so each is the answer to one
 * question:
 *
 * <ul>
 *   <li>{@code exact}: is this table filled from that table of that server?
 *   <li>{@code direct}: is it filled from any table of that server?
 *   <li>{@code relayed}: did its rows pass through that server before they came to the node's upstream?
 *   <li>{@code read}, which alone is held on the upstream: does any node take this table?
 *   <li>{@code origin}: is anything here from a server whose id begins like this? Asking digit by digit lists the servers.
 * </ul>
 */
final class FlowLocks {
    private static final int ID_DIGITS = 8;
    private static final int LOCKS_PER_QUERY = 500;

    private FlowLocks() {}

    static String idOf(CheckedServer server) {
        return digest(server.identity()).substring(0, ID_DIGITS);
    }

    /** Each name is folded by the rule of its own server, here and below. */
    static String exact(String origin, TableName source, TableName target) {
        return name("exact", origin, source.schema(), source.table(), target.schema(), target.table());
    }

    static String direct(String origin, TableName target) {
        return name("direct", origin, target.schema(), target.table());
    }

    static String relayed(String origin, TableName target) {
        return name("relayed", origin, target.schema(), target.table());
    }

    static String read(TableName source) {
        return name("read", source.schema(), source.table());
    }

    /** The locks that make {@link #origins} list a server. */
    static List<String> announcing(String origin) {
        return IntStream.rangeClosed(1, ID_DIGITS)
                .mapToObj(digits -> origin(origin.substring(0, digits)))
                .toList();
    }

    /** The ids of the servers that running nodes bring rows from, to this one. */
    static List<String> origins(CheckedServer server) {
        List<String> beginnings = List.of("");
        for (int digits = 0; digits < ID_DIGITS; digits++) {
            List<String> longer = beginnings.stream()
                    .flatMap(beginning ->
                            IntStream.range(0, 16).mapToObj(digit -> beginning + Integer.toHexString(digit)))
                    .toList();
            beginnings = whoseLockIsHeld(server, longer, FlowLocks::origin);
        }
        return beginnings;
    }

    static <T> List<T> whoseLockIsHeld(CheckedServer server, List<T> things, Function<T, String> lock) {
        return where(server, "IS_USED_LOCK('%s') IS NOT NULL", things, lock);
    }

    /** The things for whose lock the test gives 1. The test is an expression with a %s for the name of the lock. */
    static <T> List<T> where(CheckedServer server, String test, List<T> things, Function<T, String> lock) {
        List<T> passed = new ArrayList<>();
        for (List<T> part : Lists.partition(things, LOCKS_PER_QUERY)) {
            String query = part.stream().map(lock).map(test::formatted).collect(joining(", ", "SELECT CONCAT(", ")"));
            String answers = server.session().text(query);
            for (int place = 0; place < part.size(); place++) {
                if (answers.charAt(place) == '1') {
                    passed.add(part.get(place));
                }
            }
        }
        return passed;
    }

    private static String origin(String beginning) {
        return "drainer.origin." + beginning;
    }

    private static String name(String question, String... parts) {
        return "drainer." + question + "." + digest(String.join("\0", parts)).substring(0, 32);
    }

    private static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }
}
