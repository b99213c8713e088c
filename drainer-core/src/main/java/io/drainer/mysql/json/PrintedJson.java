package io.drainer.mysql.json;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.google.common.base.Ascii;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.stream.IntStream;

/** A document as text in UTF-8. Values of SQL types become numbers and strings, so their types are lost. */
public final class PrintedJson {
    private static final byte[][] ESCAPES = IntStream.rangeClosed(0, '\\')
            .mapToObj(ascii -> JsonStringEncoder.getInstance().quoteAsUTF8(Character.toString(ascii)))
            .toArray(byte[][]::new);

    private final ByteArrayBuilder text = new ByteArrayBuilder(128);
    private final String comma;
    private final String colon;

    /** Whether doubles, escapes and long base64 are spelt as the server spells them. */
    private final boolean verbatim;

    private PrintedJson(String comma, String colon, boolean verbatim) {
        this.verbatim = verbatim;
        this.comma = comma;
        this.colon = colon;
    }

    /** In the layout in which a server prints it. */
    public static Value.Bytes of(Value.Json json) {
        return of(json, false);
    }

    /** Byte for byte as MySQL 8 prints it, and so as a dump holds it. */
    public static Value.Bytes verbatim(Value.Json json) {
        return of(json, true);
    }

    private static Value.Bytes of(Value.Json json, boolean verbatim) {
        try {
            PrintedJson printer = new PrintedJson(", ", ": ", verbatim);
            printer.print(BinaryJson.read(json));
            return new Value.Bytes(printer.text.toByteArray());
        } catch (MalformedBytesException e) {
            throw BinaryJson.damaged(e);
        }
    }

    static byte[] compact(JsonValue value) {
        PrintedJson printer = new PrintedJson(",", ":", false);
        printer.print(value);
        return printer.text.toByteArray();
    }

    /** A string as {@link #verbatim} prints it. */
    static byte[] quoted(ByteReader string) {
        PrintedJson printer = new PrintedJson("", "", true);
        printer.quote(string.duplicate());
        return printer.text.toByteArray();
    }

    private void print(JsonValue value) {
        if (value instanceof JsonContainer container) {
            printMembers(container);
        } else if (value instanceof JsonValue.Text string) {
            quote(string.bytes().duplicate());
        } else if (value instanceof OpaqueValue opaque) {
            String printed = verbatim ? opaque.wrappedText() : opaque.text();
            append(opaque.fieldType() == OpaqueValue.DECIMAL ? printed : '"' + printed + '"');
        } else if (verbatim && value instanceof JsonValue.Real real) {
            append(real.serverText());
        } else {
            append(((JsonValue.Plain) value).text());
        }
    }

    private void printMembers(JsonContainer container) {
        append(container.isObject() ? "{" : "[");
        int start = text.size();
        container.forEach((key, member) -> {
            append(text.size() == start ? "" : comma);
            if (key != null) {
                quote(key.duplicate());
                append(colon);
            }
            print(member);
        });
        append(container.isObject() ? "}" : "]");
    }

    private void quote(ByteReader string) {
        if (!string.isUtf8()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON document holds a string that is not UTF-8, so it cannot be written as text",
                    "mend the value upstream, and pass over this transaction with 'drainer skip'");
        }
        text.append('"');
        while (string.hasMore()) {
            int next = string.unsignedByte();
            if (next < ' ' || next == '"' || next == '\\') {
                for (byte letter : ESCAPES[next]) {
                    text.append(verbatim ? Ascii.toLowerCase((char) letter) : letter);
                }
            } else {
                text.append(next);
            }
        }
        text.append('"');
    }

    private void append(String ascii) {
        for (int index = 0; index < ascii.length(); index++) {
            text.append(ascii.charAt(index));
        }
    }
}
