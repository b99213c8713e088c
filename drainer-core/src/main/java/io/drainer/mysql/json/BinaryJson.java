package io.drainer.mysql.json;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.json.JsonValue.Container;
import io.drainer.mysql.json.JsonValue.Literal;
import io.drainer.mysql.json.JsonValue.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads MySQL's binary JSON format, and trusts no number in it.
 *
 * <p>A document is a type byte and a value. A container holds its member count and size, an entry for each key, an
 * entry for each value, the keys, and then the values too large for their entries. Updates in place leave gaps but
 * keep that order. So each part must begin after the one before it ends: no byte is then read twice, and a walk takes
 * time in proportion to the document's length.
 */
final class BinaryJson {
    /** The server's own limit. */
    static final int MAX_DEPTH = 100;

    private static final int SMALL_OBJECT = 0x0;
    static final int LARGE_OBJECT = 0x1;
    private static final int SMALL_ARRAY = 0x2;
    static final int LARGE_ARRAY = 0x3;
    static final int LITERAL = 0x4;
    private static final int INT16 = 0x5;
    private static final int UINT16 = 0x6;
    private static final int INT32 = 0x7;
    private static final int UINT32 = 0x8;
    static final int INT64 = 0x9;
    static final int UINT64 = 0xA;
    static final int DOUBLE = 0xB;
    static final int STRING = 0xC;
    static final int OPAQUE = 0xF;

    static final List<Literal> LITERALS = List.of(Literal.values());

    private BinaryJson() {}

    /** Reads the outermost value. Damage inside a container shows when its members are walked. */
    static JsonValue read(byte[] document) {
        if (document.length == 0) {
            // What a NOT NULL column holds when it was given no value.
            return Literal.NULL;
        }
        ByteBuffer in = ByteBuffer.wrap(document);
        return value((int) unsigned(in, 1), in, 1);
    }

    private static JsonValue value(int type, ByteBuffer in, int depth) {
        return switch (type) {
            case SMALL_OBJECT -> container(true, 2, in, depth);
            case LARGE_OBJECT -> container(true, 4, in, depth);
            case SMALL_ARRAY -> container(false, 2, in, depth);
            case LARGE_ARRAY -> container(false, 4, in, depth);
            case LITERAL -> literal((int) unsigned(in, 1));
            case INT16 -> new JsonValue.Signed((short) unsigned(in, 2));
            case UINT16 -> new JsonValue.Unsigned(unsigned(in, 2));
            case INT32 -> new JsonValue.Signed((int) unsigned(in, 4));
            case UINT32 -> new JsonValue.Unsigned(unsigned(in, 4));
            case INT64 -> new JsonValue.Signed(unsigned(in, 8));
            case UINT64 -> new JsonValue.Unsigned(unsigned(in, 8));
            case DOUBLE -> real(Double.longBitsToDouble(unsigned(in, 8)));
            case STRING -> new Text(take(in, variableLength(in)));
            case OPAQUE -> new JsonValue.Opaque((int) unsigned(in, 1), take(in, variableLength(in)));
            default -> throw damaged("it has a value of the unknown type " + type);
        };
    }

    private static Literal literal(int code) {
        require(code < LITERALS.size(), "it has an unknown literal");
        return LITERALS.get(code);
    }

    private static JsonValue real(double value) {
        require(Double.isFinite(value), "it has a number that is not finite");
        return new JsonValue.Real(value);
    }

    /** The width is that of the container's counts and offsets, in bytes. */
    private static Container container(boolean isObject, int width, ByteBuffer in, int depth) {
        require(depth <= MAX_DEPTH, "it is nested more than " + MAX_DEPTH + " deep");
        ByteBuffer header = in.duplicate();
        long count = unsigned(header, width);
        ByteBuffer body = take(in, unsigned(header, width));
        return new Container(
                isObject, body.arrayOffset(), action -> walk(isObject, width, count, body.duplicate(), depth, action));
    }

    private static void walk(
            boolean isObject,
            int width,
            long count,
            ByteBuffer body,
            int depth,
            BiConsumer<@Nullable Text, JsonValue> action) {
        skipTo(body, 2L * width);
        ByteBuffer keyEntries = take(body, isObject ? count * (width + 2) : 0);
        ByteBuffer valueEntries = take(body, count * (1 + width));
        ByteBuffer keys = body.duplicate();
        if (keyEntries.hasRemaining()) {
            // The values begin after the last key.
            key(keyEntries.duplicate().position(keyEntries.limit() - width - 2), width, body);
        }
        Text previousKey = null;
        for (long index = 0; index < count; index++) {
            Text key = isObject ? key(keyEntries, width, keys) : null;
            require(key == null || previousKey == null || precedes(previousKey, key), "its keys are out of order");
            previousKey = key;

            int type = (int) unsigned(valueEntries, 1);
            ByteBuffer slot = take(valueEntries, width);
            if (isInlined(type, width)) {
                action.accept(key, value(type, slot, depth + 1));
            } else {
                skipTo(body, unsigned(slot, width));
                action.accept(key, value(type, body, depth + 1));
            }
        }
    }

    @CanIgnoreReturnValue
    private static Text key(ByteBuffer entries, int width, ByteBuffer keys) {
        skipTo(keys, unsigned(entries, width));
        return new Text(take(keys, unsigned(entries, 2)));
    }

    /** Keys are sorted by length and then by their bytes. Two equal ones would collapse into one downstream. */
    private static boolean precedes(Text first, Text second) {
        ByteBuffer left = first.bytes();
        ByteBuffer right = second.bytes();
        if (left.limit() != right.limit()) {
            return left.limit() < right.limit();
        }
        int mismatch = left.mismatch(right);
        return mismatch >= 0 && Byte.compareUnsigned(left.get(mismatch), right.get(mismatch)) < 0;
    }

    private static boolean isInlined(int type, int width) {
        return type == LITERAL || type == INT16 || type == UINT16 || (width == 4 && (type == INT32 || type == UINT32));
    }

    /** Seven bits in each byte, lowest first; the high bit says that another byte follows. */
    private static long variableLength(ByteBuffer in) {
        long length = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            long next = unsigned(in, 1);
            length |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return length;
            }
        }
        throw damaged("it has a length that does not end");
    }

    /** Reads a little-endian number of so many bytes. */
    static long unsigned(ByteBuffer in, int length) {
        require(length <= in.remaining(), "it is cut short");
        long number = 0;
        for (int index = 0; index < length; index++) {
            number |= (in.get() & 0xFFL) << (Byte.SIZE * index);
        }
        return number;
    }

    private static ByteBuffer take(ByteBuffer in, long length) {
        require(length <= in.remaining(), "it is cut short");
        ByteBuffer part = in.slice(in.position(), (int) length);
        in.position(in.position() + (int) length);
        return part;
    }

    private static void skipTo(ByteBuffer in, long offset) {
        require(offset >= in.position(), "its parts overlap");
        require(offset <= in.limit(), "it is cut short");
        in.position((int) offset);
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw damaged(otherwise);
        }
    }

    static DrainerException damaged(String why) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "a JSON value is damaged: " + why,
                "examine the upstream's binlog with mysqlbinlog; if it is damaged there, skip the transaction and copy the row by hand");
    }
}
