package io.drainer.mysql.server.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.HexFormat;
import java.util.Set;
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
        return ask(session, "HEX(DEFAULT(c))", table, column);
    }

    static String ofFloat(Session session, TableName table, String column) {
        return ask(session, "DEFAULT(c) * 1E0", table, column);
    }

    private static String ask(Session session, String expression, TableName table, String column) {
        try {
            return session.findText(query(expression, table, column)).orElse("");
        } catch (OutageException e) {
            // These would pass for an outage for ever.
            if (!Set.of(ServerError.PREVENTED_BY_OPTION, ServerError.READ_ONLY).contains(ServerError.of(e))
                    || !new Catalog(session).printed(table).toString().contains("nextval(")) {
                throw e;
            }
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s is read-only, and so does not tell the exact default of the column %s of %s, a table whose defaults read a sequence"
                            .formatted(session.name(), column, table),
                    "use a server that is not read-only; or, for a copy, create the empty table downstream yourself",
                    e);
        }
    }

    /** The outer join supplies a row. The LIMIT has it stored, for DEFAULT() is NULL in the join's own empty row.
     * The priority lets a copy ask about a MyISAM table of MariaDB while writers wait for the copy's lock on it. */
    private static String query(String expression, TableName table, String column) {
        return "SELECT HIGH_PRIORITY %s FROM (SELECT t.%s AS c FROM (SELECT 1) one LEFT JOIN %s t ON FALSE LIMIT 1) stored_row"
                .formatted(expression, SqlText.quote(column), SqlText.quote(table));
    }
}
