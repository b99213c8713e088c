package io.drainer.engine.verify.definition;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.ExactDefaults;
import io.drainer.mysql.server.catalog.ExactMembers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads SHOW CREATE TABLE, without what differs between two equal tables. */
final class TableText {
    private static final String QUOTED = Renaming.QUOTED;

    /** The server prints a column's collation or not, according to how it was declared. */
    private static final Pattern COLUMN = Pattern.compile(
            "(" + QUOTED
                    + ") (\\w+(?:\\((?:'(?:[^'\\\\]|\\\\.)*+'|[^')])*+\\))?)(?: CHARACTER SET \\w+)?(?: COLLATE \\w+)?(.*)",
            Pattern.DOTALL);

    /** A constraint that the server named, and the index that it made for one, begin with the name of their table. */
    private static final Pattern NAMED_AFTER_TABLE =
            Pattern.compile("^(CONSTRAINT|KEY) `(?:[^`]|``)*(_(?:ibfk|chk)_(?:[^`]|``)*+)`");

    private static final Pattern PARENT = Pattern.compile("(?<=\\) REFERENCES )(?:" + QUOTED + "|\\.)++");

    private static final Pattern MEMBERS = Pattern.compile("(?<= UNION=\\()(?:" + QUOTED + "|[.,])++");
    private static final Pattern TABLE = Pattern.compile("(?:(" + QUOTED + ")\\.)?(" + QUOTED + ")");

    /** Only a table from before MySQL 8.0.19 still has a display width that means nothing, and its copy does not. */
    private static final Pattern IDLE_WIDTH =
            Pattern.compile("^(?!tinyint\\(1\\))((?:tiny|small|medium|big)?int|year)\\(\\d+\\)$");

    /** The next number depends on rolled-back inserts, and where the files lie is each server's own business. */
    private static final Pattern OWN_OPTION =
            Pattern.compile("(?<=ENGINE=\\w{1,20}) AUTO_INCREMENT=\\d+| /\\*!50100 TABLESPACE " + QUOTED
                    + " \\*/| (?:DATA|INDEX) DIRECTORY ?= ?'[^']*'");

    private static final Pattern PRINTED_BY_VERSION = Pattern.compile("convert\\(|utf8(?!mb)");

    private static final Pattern LITERAL_DEFAULT = Pattern.compile("[^']*? DEFAULT ('(?:[^'\\\\]|\\\\.|'')*+')");

    private TableText() {}

    static Definition read(Connection connection, TableName table, Renaming names, boolean alike) throws SQLException {
        String text = showCreate(connection, table);
        Map<String, String> collations = new HashMap<>();
        for (List<String> column : Queries.list(
                connection,
                "SELECT column_name, IFNULL(collation_name, '') FROM information_schema.columns WHERE table_schema = ? AND table_name = ?",
                row -> List.of(row.getString(1), row.getString(2)),
                table.schema(),
                table.table())) {
            collations.put(
                    column.get(0),
                    column.get(1).isEmpty() ? "" : " COLLATE " + column.get(1).replaceFirst("^utf8_", "utf8mb3_"));
        }
        List<String> columns = new ArrayList<>();
        Set<String> rest = new LinkedHashSet<>();
        for (String printed :
                Splitter.on('\n').trimResults().split(text.replaceFirst("^CREATE TABLE " + QUOTED + " \\(\n", ""))) {
            String line =
                    NAMED_AFTER_TABLE.matcher(printed.replaceFirst(",$", "")).replaceFirst("$1 `$2`");
            if (PRINTED_BY_VERSION.matcher(line).find()) {
                line = ViewQuery.unifyExpressions(line, alike);
            }
            Matcher column = COLUMN.matcher(line);
            if (column.matches()) {
                String name = Renaming.unquote(column.group(1));
                String type = ExactMembers.declaration(connection, table, name, column.group(2));
                columns.add(column.group(1) + " "
                        + (column.group(3).startsWith(" unsigned zerofill")
                                ? type
                                : IDLE_WIDTH.matcher(type).replaceFirst("$1"))
                        + collations.getOrDefault(name, "")
                        + withExactDefault(connection, table, name, type, column.group(3)));
            } else if (line.startsWith("CONSTRAINT ")) {
                rest.add(PARENT.matcher(line).replaceFirst(parent -> rename(parent.group(), table, names)));
            } else {
                rest.add(OWN_OPTION
                        .matcher(MEMBERS.matcher(line).replaceFirst(list -> rename(list.group(), table, names)))
                        .replaceAll("")
                        .replaceFirst("^\\) ", ""));
            }
        }
        return new Definition(false, columns, rest);
    }

    private static String withExactDefault(
            Connection connection, TableName table, String column, String type, String attributes) throws SQLException {
        Matcher literal = LITERAL_DEFAULT.matcher(attributes);
        boolean isFloat = type.startsWith("float");
        if (!literal.lookingAt() || !(isFloat || literal.group(1).contains("?"))) {
            return attributes;
        }
        String exact = isFloat
                ? "'" + ExactDefaults.ofFloat(connection, table, column) + "'"
                : "x'" + ExactDefaults.inHex(connection, table, column) + "'";
        return attributes.substring(0, literal.start(1)) + exact + attributes.substring(literal.end(1));
    }

    private static String showCreate(Connection connection, TableName table) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet row = statement.executeQuery("SHOW CREATE TABLE " + SqlText.quote(table));
            checkState(row.next(), "%s has no definition", table);
            return row.getString(2);
        }
    }

    /** The tables that a part of a definition names, with the downstream's full names and as a matcher's replacement. */
    private static String rename(String tables, TableName owner, Renaming names) {
        return Matcher.quoteReplacement(TABLE.matcher(tables).replaceAll(found -> {
            TableName name = new TableName(
                    found.group(1) == null ? owner.schema() : Renaming.unquote(found.group(1)),
                    Renaming.unquote(found.group(2)));
            return Matcher.quoteReplacement(SqlText.quote(names.table().apply(name)));
        }));
    }
}
