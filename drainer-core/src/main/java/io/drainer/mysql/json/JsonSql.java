package io.drainer.mysql.json;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Value;
import io.drainer.mysql.server.SqlText;
import java.util.function.Consumer;

/**
 * Writes SQL expressions of type JSON that rebuild a document exactly. A document cannot be sent in its binary form,
 * and its text loses inner types and, on some servers, bits of a double.
 *
 * <p>The expressions need MySQL 8.0, the time zone {@code +00:00}, and an SQL mode that allows zero and invalid dates.
 * Both methods throw a {@code DrainerException}: {@code UNDECODABLE_EVENT} for damaged input, and
 * {@code UNSUPPORTED_CHANGE} for a value that SQL cannot express.
 */
public final class JsonSql {
    /**
     * How many temporary tables one statement should need at most. The server reserves a megabyte for each, and with
     * thousands a statement takes minutes.
     */
    public static final int TEMPORARY_TABLES_PER_STATEMENT = 100;

    private JsonSql() {}

    /** Returns how many temporary tables the expression needs, which is none for most documents. */
    @CanIgnoreReturnValue
    public static int append(SqlText sql, Value.Json json) {
        return append(sql, json, text -> sql.append("_utf8mb4").appendQuoted(text));
    }

    /** The same, but {@code utf8} appends each string, so that a long one need not stand in the statement itself. */
    @CanIgnoreReturnValue
    public static int append(SqlText sql, Value.Json json, Consumer<byte[]> utf8) {
        return DocumentSql.append(sql, json, utf8);
    }

    /** Appends an expression that tells apart documents which print alike: the types of their values. */
    public static void appendInnerTypes(SqlText sql, Runnable document) {
        // JSON_TABLE takes no subquery for its argument, and a document may need one.
        sql.append("(SELECT " + SelectedJson.innerTypes("whole.document") + " FROM (SELECT ");
        document.run();
        sql.append(" AS document) whole)");
    }

    /**
     * Appends the column's document after the edits, and returns how many temporary tables that needs. The statement
     * fails if the column is NULL or is seen not to fit the edits.
     */
    @CanIgnoreReturnValue
    public static int appendPatch(SqlText sql, String quotedColumn, Value.JsonPatch patch) {
        return PatchSql.append(sql, quotedColumn, patch);
    }
}
