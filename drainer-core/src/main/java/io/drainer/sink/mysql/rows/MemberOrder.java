package io.drainer.sink.mysql.rows;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.drainer.catalog.ColumnDefinition;
import io.drainer.change.Column;
import java.util.List;
import java.util.stream.IntStream;

/** ENUM and SET values travel as numbers, so a column with other members would take them without an error. */
final class MemberOrder {
    private MemberOrder() {}

    /** Whether the target begins with all the members that the stream tells of. */
    static boolean isKept(Column source, ColumnDefinition target) {
        List<String> own = source.members().isEmpty() ? List.of() : target.members();
        return own.size() >= source.members().size()
                && IntStream.range(0, source.members().size())
                        .allMatch(
                                place -> mayBe(own.get(place), source.members().get(place)));
    }

    static String describe(Column source) {
        return source.members().stream().map(MemberOrder::print).collect(joining(",", "(", ")"));
    }

    /** The catalog prints in utf8mb3: a question mark for a character beyond that, or a binary member in hexadecimal. */
    private static boolean mayBe(String printed, String member) {
        int[] found = letters(printed);
        int[] wanted = letters(print(member));
        return printed.startsWith("x")
                || (found.length == wanted.length
                        && IntStream.range(0, found.length)
                                .allMatch(at -> found[at] == wanted[at]
                                        || wanted[at] == Column.UNKNOWN
                                        || (found[at] == '?' && Character.isSupplementaryCodePoint(wanted[at]))));
    }

    /** Not every server doubles a backslash. */
    private static int[] letters(String printed) {
        return CharMatcher.is('\\').collapseFrom(printed, '\\').codePoints().toArray();
    }

    private static String print(String member) {
        return "'"
                + member.replace("'", "''")
                        .replace("\0", "\\0")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r") + "'";
    }
}
