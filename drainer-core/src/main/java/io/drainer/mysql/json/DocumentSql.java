package io.drainer.mysql.json;

import io.drainer.model.Value;
import io.drainer.mysql.json.JsonValue.Container;
import io.drainer.mysql.json.JsonValue.Literal;
import io.drainer.mysql.json.JsonValue.Text;
import io.drainer.mysql.server.SqlText;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Writes one document: as text where that is exact, and with JSON_OBJECT and JSON_ARRAY down to where it is not. */
record DocumentSql(SqlText sql, Survey survey, OpaqueSql opaqueSql, Consumer<byte[]> utf8) {

    /** Returns how many temporary tables the expression needs. */
    static int append(SqlText sql, Value.Json json, Consumer<byte[]> utf8) {
        JsonValue root = BinaryJson.read(json.document().bytes());
        Survey survey = Survey.of(root);
        TypedColumns columns = new TypedColumns(sql, survey.valuesThatNeedAColumn());
        return columns.enclose(() -> new DocumentSql(sql, survey, new OpaqueSql(sql, columns), utf8).appendRoot(root));
    }

    private void appendRoot(JsonValue root) {
        if (survey.fitsText(root)) {
            appendAsText(root);
        } else if (root instanceof Container) {
            appendArgument(root);
        } else {
            // CAST would parse a string, not wrap it.
            sql.append("JSON_EXTRACT(JSON_ARRAY(");
            appendArgument(root);
            sql.append("),'$[0]')");
        }
    }

    private void appendAsText(JsonValue value) {
        sql.append("CAST(");
        utf8.accept(JsonText.of(value));
        sql.append(" AS JSON)");
    }

    /** Appends SQL that a JSON function turns into this value. */
    private void appendArgument(JsonValue value) {
        if (value instanceof Container container) {
            appendContainer(container);
        } else if (value instanceof Text text && JsonText.isUtf8(text)) {
            utf8.accept(copy(text.bytes()));
        } else if (value instanceof Text text) {
            // The server passes ascii into a document unchecked.
            sql.append("_ascii").appendQuoted(copy(text.bytes()));
        } else if (value instanceof JsonValue.Signed signed) {
            sql.append(signed.value());
        } else if (value instanceof JsonValue.Unsigned unsigned) {
            sql.append("CAST(").append(Long.toUnsignedString(unsigned.bits())).append(" AS UNSIGNED)");
        } else if (value instanceof JsonValue.Real real) {
            // The SQL parser rounds correctly. Without an exponent it would read a DECIMAL.
            String digits = Double.toString(real.value());
            sql.append(digits.contains("E") ? digits : digits + "E0");
        } else if (value instanceof JsonValue.Opaque opaque) {
            opaqueSql.append(opaque.fieldType(), copy(opaque.bytes()));
        } else {
            sql.append(((Literal) value).name());
        }
    }

    private void appendContainer(Container container) {
        if (survey.fitsText(container)) {
            appendAsText(container);
            return;
        }
        sql.append(container.isObject() ? "JSON_OBJECT(" : "JSON_ARRAY(");
        int start = sql.length();
        container.members().forEach((key, member) -> {
            if (sql.length() > start) {
                sql.append(',');
            }
            if (key != null) {
                appendArgument(key);
                sql.append(',');
            }
            appendArgument(member);
        });
        sql.append(')');
    }

    private static byte[] copy(ByteBuffer view) {
        byte[] bytes = new byte[view.limit()];
        view.get(0, bytes);
        return bytes;
    }
}
