package io.drainer.mysql.sink.rows;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.drainer.model.Column;
import io.drainer.model.TableLayout;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.server.catalog.ExactMembers;
import java.util.List;
import java.util.stream.IntStream;

/** ENUM and SET values travel as numbers, so a column with other members would take them without an error. */
final class MemberOrder {
    private MemberOrder() {}

    /** Whether the stream has a member that the catalog cannot print. */
    static boolean needsExactMembers(TableLayout layout) {
        return layout.columns().stream()
                .flatMap(column -> column.members().stream())
                .flatMapToInt(String::codePoints)
                .anyMatch(Character::isSupplementaryCodePoint);
    }

    /** Whether the target begins with all the members that the stream tells of. */
    static boolean isKept(Column source, ColumnDefinition target) {
        List<String> own = source.members().isEmpty() ? List.of() : target.members();
        return own.size() >= source.members().size()
                && IntStream.range(0, source.members().size())
                        .allMatch(
                                place -> mayBe(own.get(place), source.members().get(place)));
    }

    static String describe(Column source) {
        return source.members().stream().map(ExactMembers::print).collect(joining(",", "(", ")"));
    }

    /** A binary member that is printed in hexadecimal passes for any. */
    private static boolean mayBe(String printed, String member) {
        int[] found = letters(printed);
        int[] wanted = letters(ExactMembers.print(member));
        return printed.startsWith("x")
                || (found.length == wanted.length
                        && IntStream.range(0, found.length)
                                .allMatch(at -> found[at] == wanted[at] || wanted[at] == Column.UNKNOWN));
    }

    /** Not every server doubles a backslash. */
    private static int[] letters(String printed) {
        return CharMatcher.is('\\').collapseFrom(printed, '\\').codePoints().toArray();
    }
}
