package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.base.Ascii;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.json.JsonValue.Container;
import io.drainer.mysql.json.JsonValue.Literal;
import io.drainer.mysql.json.JsonValue.Text;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Base64;

/** A document as a server prints it. Values of SQL types become numbers and strings, so their types are lost. */
public final class PrintedJson {
    private final StringBuilder text = new StringBuilder();

    private PrintedJson() {}

    public static String of(Value.Json json) {
        PrintedJson printer = new PrintedJson();
        printer.print(BinaryJson.read(json.document().bytes()));
        return printer.text.toString();
    }

    private void print(JsonValue value) {
        if (value instanceof Container container) {
            printMembers(container);
        } else if (value instanceof Text string) {
            quote(decode(string));
        } else if (value instanceof JsonValue.Signed signed) {
            text.append(signed.value());
        } else if (value instanceof JsonValue.Unsigned unsigned) {
            text.append(Long.toUnsignedString(unsigned.bits()));
        } else if (value instanceof JsonValue.Real real) {
            text.append(Double.toString(real.value()).replace('E', 'e'));
        } else if (value instanceof JsonValue.Opaque opaque) {
            byte[] bytes = new byte[opaque.bytes().limit()];
            opaque.bytes().get(0, bytes);
            printOpaque(opaque.fieldType(), bytes);
        } else {
            text.append(Ascii.toLowerCase(((Literal) value).name()));
        }
    }

    private void printMembers(Container container) {
        text.append(container.isObject() ? '{' : '[');
        int start = text.length();
        container.members().forEach((key, member) -> {
            text.append(text.length() == start ? "" : ", ");
            if (key != null) {
                quote(decode(key));
                text.append(": ");
            }
            print(member);
        });
        text.append(container.isObject() ? '}' : ']');
    }

    private void printOpaque(int fieldType, byte[] bytes) {
        switch (fieldType) {
            case OpaqueSql.DECIMAL -> text.append(new BigDecimal(PackedDecimal.literal(bytes)).toPlainString());
            case OpaqueSql.DATE -> quote(PackedTemporal.of(bytes).date());
            case OpaqueSql.DATETIME, OpaqueSql.TIMESTAMP ->
                quote(PackedTemporal.of(bytes).dateTime());
            case OpaqueSql.TIME -> {
                PackedTemporal time = PackedTemporal.of(bytes);
                quote(time.time(time.hours()));
            }
            default ->
                quote("base64:type" + fieldType + ":" + Base64.getEncoder().encodeToString(bytes));
        }
    }

    private void quote(String string) {
        JsonStringEncoder.getInstance().quoteAsString(string, text.append('"'));
        text.append('"');
    }

    private static String decode(Text string) {
        if (!JsonText.isUtf8(string)) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON document holds a string that is not UTF-8, so it cannot be written as text",
                    "mend the value upstream, and pass over this transaction with 'drainer skip'");
        }
        ByteBuffer bytes = string.bytes();
        return new String(bytes.array(), bytes.arrayOffset(), bytes.limit(), UTF_8);
    }
}
