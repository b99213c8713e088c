package io.drainer.mysql.json;

import io.drainer.model.Value;
import io.drainer.mysql.codec.ByteReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Writes one document in the format that {@link BinaryJson} reads, always in its widest forms. Each method appends a value
 * and returns its type, which stands before the document or in the container's entry.
 */
public final class JsonEncoder {
    private static final int KEY_ENTRY = Integer.BYTES + Short.BYTES;
    private static final int VALUE_ENTRY = 1 + Integer.BYTES;

    private ByteBuffer out;

    public JsonEncoder(int expectedSize) {
        out = ByteBuffer.allocate(1 + expectedSize)
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(1);
    }

    public Value.Json document(int type) {
        byte[] bytes = out.put(0, (byte) type).array();
        return new Value.Json(new Value.Bytes(out.hasRemaining() ? Arrays.copyOf(bytes, out.position()) : bytes));
    }

    public int literal(int code) {
        room(1).put((byte) code);
        return BinaryJson.LITERAL;
    }

    /** An integer or a double. */
    public int number(int type, long bits) {
        room(Long.BYTES).putLong(bits);
        return type;
    }

    public int text(ByteReader bytes) {
        putWithLength(bytes);
        return BinaryJson.STRING;
    }

    public int opaque(int fieldType, ByteReader bytes) {
        room(1).put((byte) fieldType);
        putWithLength(bytes);
        return BinaryJson.OPAQUE;
    }

    public int temporal(int fieldType, long packed) {
        room(2 + Long.BYTES).put((byte) fieldType).put((byte) Long.BYTES).putLong(packed);
        return BinaryJson.OPAQUE;
    }

    /**
     * An object or an array.
     *
     * @param keys in the server's order; none for an array
     * @param member appends the value with that index
     */
    public int container(boolean isObject, List<ByteReader> keys, int count, IntUnaryOperator member) {
        int start = out.position();
        int headerSize = 2 * Integer.BYTES + keys.size() * KEY_ENTRY + count * VALUE_ENTRY;
        room(headerSize).position(start + headerSize);
        int entry = start + 2 * Integer.BYTES;
        for (int index = 0; index < keys.size(); index++, entry += KEY_ENTRY) {
            ByteReader key = keys.get(index);
            out.putInt(entry, out.position() - start).putShort(entry + Integer.BYTES, (short) key.remaining());
            room(key.remaining()).put(key.view());
        }
        for (int index = 0; index < count; index++, entry += VALUE_ENTRY) {
            int value = out.position();
            int type = member.applyAsInt(index);
            out.put(entry, (byte) type).putInt(entry + 1, value - start);
            if (type == BinaryJson.LITERAL) {
                // An entry holds a literal itself, in place of an offset.
                out.putInt(entry + 1, out.get(value)).position(value);
            }
        }
        out.putInt(start, count).putInt(start + Integer.BYTES, out.position() - start);
        return isObject ? BinaryJson.LARGE_OBJECT : BinaryJson.LARGE_ARRAY;
    }

    private void putWithLength(ByteReader bytes) {
        int length = bytes.remaining();
        for (; length >= 0x80; length >>>= 7) {
            room(1).put((byte) (length | 0x80));
        }
        room(1 + bytes.remaining()).put((byte) length).put(bytes.view());
    }

    private ByteBuffer room(int length) {
        if (out.remaining() < length) {
            int capacity = out.position() + Math.max(length, out.position() / 2);
            out = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(out.flip());
        }
        return out;
    }
}
