package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The members of ENUM and SET columns as they are, where the server prints a question mark for each character that
 * utf8mb3 lacks. It takes no privilege but SELECT, and no rows.
 */
public final class ExactMembers {
    private static final Pattern MEMBER = Pattern.compile("x?'(?:[^']|'')*+'");

    /** A member's bytes in hexadecimal, and its text. */
    public record Member(String hex, String text) {}

    private ExactMembers() {}

    /** The members that a column's declaration lists, as the literals that the server prints. */
    public static List<String> printed(ColumnDefinition column) {
        return MEMBER.matcher(column.declaration())
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** The table with exact declarations. Only a column with a question mark costs a query. */
    static TableDefinition in(Session session, TableDefinition table) {
        List<ColumnDefinition> columns = table.columns().stream()
                .map(column ->
                        column.withDeclaration(declaration(session, table.name(), column.name(), column.declaration())))
                .toList();
        return table.withColumns(columns);
    }

    /** A column's type, given how the server prints it. */
    public static String declaration(Session session, TableName table, String column, String printed) {
        if (!printed.contains("?")) {
            return printed;
        }
        Iterator<Member> members = read(session, table, column, printed).iterator();
        return MEMBER.matcher(printed).replaceAll(member -> {
            String text = members.next().text();
            return Matcher.quoteReplacement(member.group().contains("?") ? print(text) : member.group());
        });
    }

    /** As the server would, if it could. */
    public static String print(String member) {
        String escaped = member.replace("\\", "\\\\").replace("'", "''");
        return "'" + escaped.replace("\0", "\\0").replace("\n", "\\n").replace("\r", "\\r") + "'";
    }

    /**
     * A recursive query stores its values in a column of the type that it starts with, and an ENUM or SET turns a number
     * into its member. That type lasts only if the column is united with a NULL.
     */
    public static List<Member> read(Session session, TableName table, String column, String printed) {
        long count = MEMBER.matcher(printed).results().count();
        List<Member> members = session.list(
                """
                WITH RECURSIVE members (n, m) AS (
                  SELECT 0, NULL UNION ALL (SELECT 0, %s FROM %s LIMIT 0)
                  UNION ALL SELECT n + 1, %s FROM members WHERE n < %d)
                SELECT /*+ SET_VAR(cte_max_recursion_depth = 65536) */ HEX(m), HEX(CONVERT(m USING utf8mb4)) FROM members WHERE n > 0 ORDER BY n""".formatted(
                                SqlText.quote(column),
                                SqlText.quote(table),
                                printed.startsWith("set") ? "1 << n" : "n + 1",
                                count),
                row -> new Member(
                        row.getString(1),
                        new String(HexFormat.of().parseHex(Strings.nullToEmpty(row.getString(2))), UTF_8)));
        // A server that lets the type go answers with the numbers themselves.
        if (members.size() != count
                || members.stream().allMatch(member -> member.text().matches("\\d+"))) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the server does not reveal the members of the column %s of %s".formatted(column, table),
                    "leave the table out with ignore-table");
        }
        return members;
    }
}
