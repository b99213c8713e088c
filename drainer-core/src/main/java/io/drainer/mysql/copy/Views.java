package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.PrintedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a view that SHOW CREATE VIEW fails on. That happens where it has a JSON_TABLE, and reads another view which calls
 * a function that the account may not execute. information_schema has its query too, but with no character sets on its
 * literals, and with a question mark for what utf8mb3 lacks.
 */
public final class Views {

    private static final Pattern QUOTED = Pattern.compile(PrintedTable.NAME + "|" + PrintedTable.STRING);
    private static final Pattern ALIAS_OR_PARENTHESIS = Pattern.compile(" AS (`_*`)|[()]");

    private Views() {}

    /** Whether nothing can have been lost from this query of information_schema.views: its only strings are JSON paths. */
    public static boolean isExact(String query) {
        return !query.isEmpty()
                && QUOTED.matcher(query)
                        .results()
                        .map(MatchResult::group)
                        .allMatch(
                                quoted -> quoted.startsWith("`") || (quoted.startsWith("'$") && !quoted.contains("?")));
    }

    static Entry.Sql fromCatalog(MySqlUpstreamCatalog upstream, TableName view) {
        List<String> columns = upstream.server.list(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position",
                row -> SqlText.quote(row.getString(1)),
                view.schema(),
                view.table());
        Session.RowReader<Entry.Sql> reader = row -> {
            Collation collation =
                    upstream.collation(row.getString("collation_connection")).orElseThrow();
            byte[] text = creation(view, columns, row).getBytes(UTF_8);
            return upstream.sql.definition(
                    view, text, Map.of("collation_connection", Integer.toString(collation.id())));
        };
        return upstream.existing(
                "SELECT * FROM information_schema.views WHERE table_schema = ? AND table_name = ?",
                reader,
                view.schema(),
                view.table());
    }

    private static String creation(TableName view, List<String> columns, ResultSet row) throws SQLException {
        String query = row.getString("view_definition");
        if (!isExact(query)) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "the upstream does not show this account the exact definition of the view " + view,
                    "GRANT EXECUTE to it on the functions of the views that this one reads; or leave the view out with ignore-table");
        }

        String check = row.getString("check_option");
        return "CREATE DEFINER=%s SQL SECURITY %s VIEW %s%s AS %s%s"
                .formatted(
                        SqlText.quoteAccount(row.getString("definer")),
                        row.getString("security_type"),
                        SqlText.quote(view),
                        Collections.indexOfSubList(aliases(query), columns) == 0
                                ? ""
                                : " (" + String.join(",", columns) + ")",
                        query,
                        check.equals("NONE") ? "" : " WITH " + check + " CHECK OPTION");
    }

    /** The names after AS, outside any parentheses. They are the view's columns, unless it has a list of its own. */
    private static List<String> aliases(String query) {
        List<String> aliases = new ArrayList<>();
        int depth = 0;
        for (Matcher part = ALIAS_OR_PARENTHESIS.matcher(PrintedTable.masked(query)); part.find(); ) {
            if (part.group(1) == null) {
                depth += part.group().equals("(") ? 1 : -1;
            } else if (depth == 0) {
                aliases.add(query.substring(part.start(1), part.end(1)));
            }
        }
        return aliases;
    }
}
