package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Utf8;
import io.drainer.mysql.json.JsonValue.Container;
import io.drainer.mysql.json.JsonValue.Literal;
import io.drainer.mysql.json.JsonValue.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** JSON text, which is the compact form, for those values that the server reads back from it unchanged. */
final class JsonText {
    private static final JsonFactory FACTORY = new JsonFactory();

    /** Escaped for JSON and again for SQL, a string can grow sevenfold, and a long one could outgrow the packet. */
    private static final int LONGEST_STRING = 4096;

    /** The server's parser takes an integer from here on as unsigned, and any smaller one as signed. */
    private static final long FIRST_UNSIGNED = 1L << 32;

    // In MySQL 8 the parser multiplies or divides the digits by a power of ten, as doubles. That rounds only once,
    // and so correctly, if a double holds both exactly. Beyond, 0.9999999999999999 becomes 1.0.
    private static final int EXACT_DIGITS = 15;
    private static final int EXACT_POWER_OF_TEN = 22;

    private JsonText() {}

    /** Whether text keeps a scalar's type and every bit of it. */
    static boolean preserves(JsonValue scalar) {
        if (scalar instanceof Text text) {
            return text.bytes().limit() <= LONGEST_STRING && isUtf8(text);
        } else if (scalar instanceof JsonValue.Signed signed) {
            return signed.value() < FIRST_UNSIGNED;
        } else if (scalar instanceof JsonValue.Unsigned unsigned) {
            return Long.compareUnsigned(unsigned.bits(), FIRST_UNSIGNED) >= 0;
        } else if (scalar instanceof JsonValue.Real real) {
            BigDecimal printed = new BigDecimal(Double.toString(real.value()));
            return printed.precision() <= EXACT_DIGITS && Math.abs(printed.scale()) <= EXACT_POWER_OF_TEN;
        }
        return scalar instanceof Literal;
    }

    static boolean isUtf8(Text text) {
        ByteBuffer bytes = text.bytes();
        return Utf8.isWellFormed(bytes.array(), bytes.arrayOffset(), bytes.limit());
    }

    /** The text in UTF-8, of a value in which it {@link #preserves} every key and scalar. */
    static byte[] of(JsonValue value) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator generator = FACTORY.createGenerator(text)) {
            write(generator, null, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }

    private static void write(JsonGenerator out, @Nullable Text key, JsonValue value) {
        try {
            if (key != null) {
                ByteBuffer name = key.bytes();
                out.writeFieldName(new String(name.array(), name.arrayOffset(), name.limit(), UTF_8));
            }
            if (value instanceof Container container) {
                writeContainer(out, container);
            } else {
                writeScalar(out, value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void writeContainer(JsonGenerator out, Container container) throws IOException {
        if (container.isObject()) {
            out.writeStartObject();
            container.members().forEach((key, member) -> write(out, key, member));
            out.writeEndObject();
        } else {
            out.writeStartArray();
            container.members().forEach((key, member) -> write(out, key, member));
            out.writeEndArray();
        }
    }

    private static void writeScalar(JsonGenerator out, JsonValue scalar) throws IOException {
        if (scalar instanceof Text text) {
            out.writeUTF8String(
                    text.bytes().array(),
                    text.bytes().arrayOffset(),
                    text.bytes().limit());
        } else if (scalar instanceof JsonValue.Signed signed) {
            out.writeNumber(signed.value());
        } else if (scalar instanceof JsonValue.Unsigned unsigned) {
            out.writeNumber(Long.toUnsignedString(unsigned.bits()));
        } else if (scalar instanceof JsonValue.Real real) {
            out.writeNumber(Double.toString(real.value()));
        } else if (scalar == Literal.NULL) {
            out.writeNull();
        } else {
            out.writeBoolean((Literal) scalar == Literal.TRUE);
        }
    }
}
