package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Value;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import java.util.function.Consumer;

/**
 * Writes SQL expressions of type JSON that rebuild a document exactly. A document cannot be sent in its binary form,
 * and its text loses inner types and, on some servers, bits of a double. So it is written as text where that is exact, and
 * with JSON_OBJECT and JSON_ARRAY down to where it is not.
 *
 * <p>The expressions need MySQL or TiDB, the time zone {@code +00:00}, and an SQL mode that allows zero and invalid dates.
 * The methods throw a {@code DrainerException}: {@code UNDECODABLE_EVENT} for damaged input, and
 * {@code UNSUPPORTED_CHANGE} for a value that SQL cannot express.
 */
public final class JsonSql {
    /**
     * How many temporary tables one statement should need at most. The server reserves a megabyte for each, and with
     * thousands a statement takes minutes.
     */
    public static final int TEMPORARY_TABLES_PER_STATEMENT = 100;

    private final SqlText sql;
    private final Consumer<byte[]> utf8;
    private final JsonDialect dialect;
    private final Survey survey;
    private final TypedColumns columns;

    private JsonSql(SqlText sql, Consumer<byte[]> utf8, JsonValue root, JsonDialect dialect) {
        this.sql = sql;
        this.utf8 = utf8;
        this.dialect = dialect;
        this.survey = new Survey(root, dialect != JsonDialect.TIDB);
        this.columns = new TypedColumns(sql, dialect == JsonDialect.MYSQL ? survey.valuesThatNeedAColumn() : 0);
    }

    /** For MySQL 8. Returns how many temporary tables the expression needs, which is none for most documents. */
    @CanIgnoreReturnValue
    public static int append(SqlText sql, Value.Json json) {
        return append(sql, json, JsonDialect.MYSQL, inline(sql));
    }

    /** The same for any server whose JSON is a type. */
    @CanIgnoreReturnValue
    public static int append(SqlText sql, Value.Json json, Flavour flavour) {
        return append(sql, json, flavour, inline(sql));
    }

    /** The same, but {@code utf8} appends each string, so that a long one need not stand in the statement itself. */
    @CanIgnoreReturnValue
    public static int append(SqlText sql, Value.Json json, Flavour flavour, Consumer<byte[]> utf8) {
        return append(sql, json, JsonDialect.of(flavour), utf8);
    }

    private static Consumer<byte[]> inline(SqlText sql) {
        return text -> sql.append("_utf8mb4").appendQuoted(text);
    }

    private static int append(SqlText sql, Value.Json json, JsonDialect dialect, Consumer<byte[]> utf8) {
        try {
            JsonValue root = BinaryJson.read(json);
            JsonSql writer = new JsonSql(sql, utf8, root, dialect);
            return writer.columns.enclose(() -> writer.appendRoot(root));
        } catch (MalformedBytesException e) {
            throw BinaryJson.damaged(e);
        }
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
     * fails if the column is NULL or is seen not to fit the edits. It must stand after the column's {@code =} in an UPDATE
     * of one table, since it may go on with further assignments.
     */
    @CanIgnoreReturnValue
    public static int appendPatch(SqlText sql, String quotedColumn, Value.JsonPatch patch, Flavour flavour) {
        try {
            return PatchSql.append(sql, quotedColumn, patch, flavour);
        } catch (MalformedBytesException e) {
            throw BinaryJson.damaged(e);
        }
    }

    /**
     * Appends a value that fails its statement unless a condition holds on the server. SIGNAL is no expression, so
     * UUID_TO_BIN stands in: it fails in any SQL mode, and its error quotes the argument. In MySQL 5.7 an overflow does
     * the same.
     */
    static void appendGuarded(SqlText sql, JsonDialect dialect, Runnable condition, String complaint, Runnable value) {
        if (dialect == JsonDialect.MYSQL_5_7) {
            // Stored straight from an IF, a document would pass through text, and lose its inner types.
            sql.append("JSON_EXTRACT(IF(~0+LENGTH(")
                    .appendQuoted(complaint.getBytes(UTF_8))
                    .append(")*IF(");
            condition.run();
            sql.append(",0,1),");
        } else {
            sql.append("IF(UUID_TO_BIN(IF(");
            condition.run();
            sql.append(",NULL,").appendQuoted(complaint.getBytes(UTF_8)).append(")) IS NULL,");
        }
        value.run();
        sql.append(dialect == JsonDialect.MYSQL_5_7 ? ",NULL),'$')" : ",NULL)");
    }

    private void appendRoot(JsonValue root) {
        if (survey.fitsText(root)) {
            appendAsText(root);
        } else if (root instanceof JsonContainer container) {
            appendContainer(container);
        } else {
            // CAST would parse a string, not wrap it.
            sql.append("JSON_EXTRACT(JSON_ARRAY(");
            appendArgument(root);
            sql.append("),'$[0]')");
        }
    }

    private void appendAsText(JsonValue value) {
        sql.append("CAST(");
        utf8.accept(PrintedJson.compact(value));
        sql.append(" AS JSON)");
    }

    /** Appends SQL that a JSON function turns into this value. */
    private void appendArgument(JsonValue value) {
        if (value instanceof JsonContainer container) {
            appendContainer(container);
        } else if (value instanceof JsonValue.Text text) {
            appendString(text.bytes());
        } else if (value instanceof OpaqueValue opaque && dialect == JsonDialect.TIDB) {
            new TidbOpaqueSql(sql).append(opaque);
        } else if (value instanceof OpaqueValue opaque) {
            new OpaqueSql(sql, columns, dialect).append(opaque);
        } else if (value instanceof JsonValue.Integral number && number.unsigned()) {
            sql.append("CAST(").append(number.text()).append(" AS UNSIGNED)");
        } else {
            // The SQL parser rounds a double correctly. Without an exponent it would read a DECIMAL.
            String text = ((JsonValue.Plain) value).text();
            sql.append(value instanceof JsonValue.Real && !text.contains("e") ? text + "e0" : text);
        }
    }

    private void appendString(ByteReader text) {
        if (text.isUtf8()) {
            utf8.accept(text.toArray());
        } else {
            // The server passes ascii into a document unchecked.
            sql.append("_ascii").appendQuoted(text.toArray());
        }
    }

    private void appendContainer(JsonContainer container) {
        if (survey.fitsText(container)) {
            appendAsText(container);
            return;
        }
        sql.append(container.isObject() ? "JSON_OBJECT(" : "JSON_ARRAY(");
        int start = sql.length();
        container.forEach((key, member) -> {
            if (sql.length() > start) {
                sql.append(',');
            }
            if (key != null) {
                appendString(key);
                sql.append(',');
            }
            appendArgument(member);
        });
        sql.append(')');
    }
}
