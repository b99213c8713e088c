package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The members of ENUM and SET columns as they are, where the server prints a question mark for each character that
 * utf8mb3 lacks. It takes no rows, and no privilege but SELECT. MySQL 5.7 needs a {@link Twin}, and where it allows none,
 * members are compared as they are printed.
 */
public final class ExactMembers {
    private static final Pattern MEMBER = Pattern.compile("x?'(?:[^']|'')*+'");

    /** A member's bytes in hexadecimal, and its text. */
    public record Member(String hex, String text) {}

    /** In these character sets, a question mark is just that. */
    private static final Set<String> ALL_PRINTABLE = Set.of("latin1", "utf8", "utf8mb3", "ucs2");
    /** What is beyond doubt in this character set is so in all. */
    private static final String MOST_DOUBTFUL = "sjis";

    private static final String FIELDS = "HEX(m), HEX(CONVERT(m USING utf8mb4))";
    private static final Session.RowReader<Member> MEMBER_READER = row -> new Member(
            row.getString(1), new String(HexFormat.of().parseHex(Strings.nullToEmpty(row.getString(2))), UTF_8));

    private ExactMembers() {}

    /** The members that a column's declaration lists, as the literals that the server prints. */
    public static List<String> printed(ColumnDefinition column) {
        return MEMBER.matcher(column.declaration())
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** Whether a copy of this column, which has this character set, has to {@link #read} its members. */
    public static boolean areDoubtful(ColumnDefinition column, String characterSet) {
        String printed = column.declaration();
        return (column.type() == ColumnType.ENUM || column.type() == ColumnType.SET)
                && ((printed.contains("?") && !ALL_PRINTABLE.contains(characterSet))
                        || (PrintedTable.printsTwoCodesAlike(characterSet)
                                && !CharMatcher.ascii().matchesAllOf(printed)));
    }

    /** Refuses as a copy that has to create this table would, if the server does not reveal its members. */
    public static void requireRevealed(Session session, TableDefinition table) {
        if (table.columns().stream().anyMatch(column -> areDoubtful(column, MOST_DOUBTFUL))) {
            PrintedTable printed = new Catalog(session).printed(table.name());
            for (int place = 0; place < table.columns().size(); place++) {
                ColumnDefinition column = table.columns().get(place);
                if (areDoubtful(column, printed.characterSetOf(place))) {
                    var unused = read(session, table.name(), column.name(), column.declaration());
                }
            }
        }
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
        Iterator<Member> members;
        try {
            members = read(session, table, column, printed).iterator();
        } catch (DrainerException refused) {
            if (session.has(Trait.WITH_CLAUSES) || refused.code() != ErrorCode.ACCESS_DENIED) {
                throw refused;
            }
            return printed;
        }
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

    /** Refuses if the server does not reveal them. */
    public static List<Member> read(Session session, TableName table, String column, String printed) {
        long count = MEMBER.matcher(printed).results().count();
        boolean isSet = printed.startsWith("set");
        List<Member> members = session.has(Trait.WITH_CLAUSES)
                ? byRecursion(session, table, column, count, isSet)
                : byTwin(session, table, column, count, isSet);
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

    /**
     * A recursive query stores its values in a column of the type that it starts with, and an ENUM or SET turns a number
     * into its member. That type lasts only if the column is united with a NULL.
     */
    private static List<Member> byRecursion(
            Session session, TableName table, String column, long count, boolean isSet) {
        String members = """
                WITH RECURSIVE members (n, m) AS (
                  SELECT 0, NULL UNION ALL (SELECT 0, %s FROM %s LIMIT 0)
                  UNION ALL SELECT n + 1, %s FROM members WHERE n < %d)
                """.formatted(SqlText.quote(column), SqlText.quote(table), isSet ? "1 << n" : "n + 1", count);
        String rest = FIELDS + " FROM members WHERE n > 0 ORDER BY n";
        if (!session.has(Trait.MARIADB_GRAMMAR)) {
            return session.list(
                    members + "SELECT /*+ SET_VAR(cte_max_recursion_depth = 65536) */ " + rest, MEMBER_READER);
        }
        session.execute("SET max_recursive_iterations = 65536");
        // The priority lets a copy read a MyISAM table while writers wait for the copy's lock on it.
        return session.list(
                "SELECT HIGH_PRIORITY %s FROM (%s SELECT * FROM members) %s"
                        .formatted(FIELDS, members, "numbered WHERE n > 0 ORDER BY n"),
                MEMBER_READER);
    }

    /** MySQL 5.7 turns a number into a member only when it stores one. That takes a session outside the caller's transaction. */
    private static List<Member> byTwin(Session session, TableName table, String column, long count, boolean isSet) {
        String numbers = LongStream.range(0, count)
                .mapToObj(index -> "(" + Long.toUnsignedString(isSet ? 1L << index : index + 1) + ")")
                .collect(Collectors.joining(", "));
        String definition =
                "ENGINE=InnoDB SELECT %s AS m FROM %s LIMIT 0".formatted(SqlText.quote(column), SqlText.quote(table));
        try (Session own = Session.open("server", session.endpoint(), Purpose.COPY)) {
            return Twin.ask(own, table.schema(), definition, twin -> {
                own.execute("INSERT INTO %s VALUES %s".formatted(SqlText.quote(twin), numbers));
                return own.list("SELECT %s FROM %s ORDER BY m".formatted(FIELDS, SqlText.quote(twin)), MEMBER_READER);
            });
        } catch (DrainerException refused) {
            if (refused.code() != ErrorCode.ACCESS_DENIED) {
                throw refused;
            }
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "the column %s of %s has a member that may not print as it is, and only a temporary table can tell what it is: %s"
                            .formatted(column, table, refused.problem()),
                    "GRANT CREATE TEMPORARY TABLES on that database to the account, and on a replica SUPER too; or, if SHOW CREATE"
                            + " TABLE prints it truly, create the empty table downstream yourself",
                    refused);
        }
    }
}
