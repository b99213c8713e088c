package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The path of an edit, as the server logs it: one member or array cell at each step, and no wildcards.
 *
 * @param legs such as {@code .name}, {@code ."odd key"} and {@code [2]}
 */
record JsonPath(List<String> legs) {
    private static final Pattern LEG = Pattern.compile(
            "\\[(?:\\d++|last(?:-\\d++)?)]|\\.(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|[^.\\[\"*]++)", Pattern.DOTALL);

    static JsonPath parse(String path) {
        require(path.startsWith("$") && path.length() > 1, "an edit has no path inside the document");
        List<String> legs = new ArrayList<>();
        Matcher leg = LEG.matcher(path);
        for (int start = 1; start < path.length(); start = leg.end()) {
            require(
                    legs.size() < JsonContainer.MAX_DEPTH
                            && leg.region(start, path.length()).lookingAt(),
                    "an edit has a malformed path");
            legs.add(leg.group());
        }
        return new JsonPath(legs);
    }

    boolean endsInArray() {
        return isCell(legs.get(legs.size() - 1));
    }

    JsonPath parent() {
        return prefix(legs.size() - 1);
    }

    JsonPath prefix(int length) {
        return new JsonPath(legs.subList(0, length));
    }

    /** Where an edit at this path can change what other paths mean. Cells shift, so that is the whole first array. */
    JsonPath reach() {
        int firstCell = Iterables.indexOf(legs, JsonPath::isCell);
        return firstCell < 0 ? this : prefix(firstCell);
    }

    void appendTo(SqlText sql) {
        sql.append("_utf8mb4").appendQuoted(("$" + String.join("", legs)).getBytes(UTF_8));
    }

    /**
     * For a server that does not know {@code last}: an expression that gives the path, with each such leg counted out in the
     * document.
     */
    void appendCounted(SqlText sql, String document) {
        int index = Lists.transform(legs, JsonPath::countsFromEnd).lastIndexOf(true);
        if (index < 0) {
            appendTo(sql);
            return;
        }
        prefix(index).appendCounted(sql.append("CONCAT("), document);
        prefix(index).appendCounted(sql.append(",'[',GREATEST(0,JSON_LENGTH(" + document + ","), document);
        String rest = "]" + String.join("", legs.subList(index + 1, legs.size()));
        sql.append(")+" + cell(legs.get(index), 0) + "),_utf8mb4")
                .appendQuoted(rest.getBytes(UTF_8))
                .append(')');
    }

    /** The place that a leg such as {@code [2]} or {@code [last-1]} means in an array, which may lie outside it. */
    static long cell(String leg, int length) {
        Long number = Longs.tryParse(CharMatcher.inRange('0', '9').retainFrom(leg));
        require(number != null || leg.equals("[last]"), "an edit has a malformed path");
        long cells = requireNonNullElse(number, 0L);
        return countsFromEnd(leg) ? length - 1 - cells : cells;
    }

    private static boolean countsFromEnd(String leg) {
        return leg.startsWith("[last");
    }

    static boolean isCell(String leg) {
        return leg.startsWith("[");
    }
}
