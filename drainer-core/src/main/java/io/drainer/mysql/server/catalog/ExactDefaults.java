package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.HexFormat;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Literal defaults as they are. The server prints six digits of a FLOAT, and a question mark for a character that utf8mb3 lacks. */
public final class ExactDefaults {
    /** MariaDB prints a number without quotes. */
    private static final Pattern MASKED_DEFAULT =
            Pattern.compile("`_*` (float)?.*? DEFAULT ('_*'|[-0-9][-+.0-9e]*(?= |$))", Pattern.DOTALL);

    private ExactDefaults() {}

    /** A column's line of SHOW CREATE TABLE with its true default. A string costs a query only if it is {@code doubtful}. */
    public static String in(Session session, TableName table, String column, String line, Predicate<String> doubtful) {
        Matcher found = MASKED_DEFAULT.matcher(PrintedTable.masked(line));
        if (!found.lookingAt()) {
            return line;
        }
        String value = line.substring(found.start(2), found.end(2));
        if (found.group(1) != null) {
            value = "'" + ofFloat(session, table, column) + "'";
        } else if (doubtful.test(value)) {
            value = literal(inHex(session, table, column), value);
        }
        return line.substring(0, found.start(2)) + value + line.substring(found.end(2));
    }

    /** The printed literal if it has these bytes. Or else a hexadecimal one, which a column takes as it is. */
    public static String literal(String hex, String printed) {
        String plain = "'" + new String(HexFormat.of().parseHex(hex), ISO_8859_1) + "'";
        return plain.equals(printed) ? printed : "x'" + hex + "'";
    }

    private static String inHex(Session session, TableName table, String column) {
        return session.findText(query("HEX(DEFAULT(c))", table, column)).orElse("");
    }

    static String ofFloat(Session session, TableName table, String column) {
        return session.findText(query("DEFAULT(c) * 1E0", table, column)).orElse("");
    }

    /** The outer join supplies a row. The LIMIT has it stored, for DEFAULT() is NULL in the join's own empty row.
     * The priority lets a copy ask about a MyISAM table of MariaDB while writers wait for the copy's lock on it. */
    private static String query(String expression, TableName table, String column) {
        return "SELECT HIGH_PRIORITY %s FROM (SELECT t.%s AS c FROM (SELECT 1) one LEFT JOIN %s t ON FALSE LIMIT 1) stored_row"
                .formatted(expression, SqlText.quote(column), SqlText.quote(table));
    }
}
