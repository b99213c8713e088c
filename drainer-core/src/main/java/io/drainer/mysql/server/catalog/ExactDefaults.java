package io.drainer.mysql.server.catalog;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;

/** Literal defaults as they are. The server prints six digits of a FLOAT, and a question mark for a character that utf8mb3 lacks. */
public final class ExactDefaults {
    private ExactDefaults() {}

    public static String ofFloat(Session session, TableName table, String column) {
        return session.findText(query("DEFAULT(c) * 1E0", table, column)).orElse("");
    }

    public static String inHex(Session session, TableName table, String column) {
        return session.findText(query("HEX(DEFAULT(c))", table, column)).orElse("");
    }

    /** The outer join supplies a row. The LIMIT has it stored, for DEFAULT() is NULL in the join's own empty row. */
    private static String query(String expression, TableName table, String column) {
        return "SELECT %s FROM (SELECT t.%s AS c FROM (SELECT 1) one LEFT JOIN %s t ON FALSE LIMIT 1) stored_row"
                .formatted(expression, SqlText.quote(column), SqlText.quote(table));
    }
}
