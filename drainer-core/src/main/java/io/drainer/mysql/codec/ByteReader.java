package io.drainer.mysql.codec;

import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads part of an array. Every length is checked against what is left before anything is allocated for it. */
public final class ByteReader {
    private final byte[] data;
    private final int end;
    private int position;

    public ByteReader(byte[] data, int start, int end) {
        this.data = data;
        this.position = start;
        this.end = end;
    }

    public ByteReader(byte[] data) {
        this(data, 0, data.length);
    }

    public boolean hasMore() {
        return position < end;
    }

    public int remaining() {
        return end - position;
    }

    /** In the whole array. */
    public int position() {
        return position;
    }

    /** Moves on, and returns where the bytes passed over begin. */
    @CanIgnoreReturnValue
    public int skip(long length) {
        require(length >= 0 && length <= end - position, "a field is cut short");
        int start = position;
        position += (int) length;
        return start;
    }

    public int unsignedByte() {
        return data[skip(1)] & 0xFF;
    }

    /** The next byte, without consuming it. */
    public int peek() {
        int next = unsignedByte();
        position--;
        return next;
    }

    public int unsignedShort() {
        return (int) littleEndian(2);
    }

    public long littleEndian(int length) {
        return littleEndian(data, skip(length), length);
    }

    public static long littleEndian(byte[] data, int start, int length) {
        long value = 0;
        for (int index = start + length - 1; index >= start; index--) {
            value = value << 8 | (data[index] & 0xFF);
        }
        return value;
    }

    public long bigEndian(int length) {
        long value = 0;
        for (int index = skip(length); index < position; index++) {
            value = value << 8 | (data[index] & 0xFF);
        }
        return value;
    }

    /** The client protocol's length-encoded integer. */
    public long packed() {
        int first = unsignedByte();
        return switch (first) {
            case 251, 255 -> throw new MalformedBytesException("a length is not a number");
            case 252 -> littleEndian(2);
            case 253 -> littleEndian(3);
            case 254 -> littleEndian(8);
            default -> first;
        };
    }

    /** The integer of MySQL's newer serialization format: each low one bit of the first byte announces another byte. */
    public long variable() {
        int first = unsignedByte();
        int more = Integer.numberOfTrailingZeros(~first);
        return more == 8 ? littleEndian(8) : littleEndian(more) << (7 - more) | first >> (more + 1);
    }

    /** The integer of Protocol Buffers, which TiDB and JSON use too: seven bits in each byte, the lowest first. */
    public long varint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            long group = unsignedByte();
            require(shift < 63 || group <= 1, "an integer has more than 64 bits");
            value |= (group & 0x7f) << shift;
            if (group < 0x80) {
                return value;
            }
        }
    }

    /** Passes over a bitmap, and returns the handle that {@link #bit} takes. */
    public int bitmap(int bits) {
        return skip((bits + 7) / 8);
    }

    public boolean bit(int bitmap, int index) {
        return (data[bitmap + index / 8] >> (index % 8) & 1) != 0;
    }

    public byte[] bytes(long length) {
        int start = skip(length);
        return Arrays.copyOfRange(data, start, position);
    }

    public String text(long length) {
        int start = skip(length);
        return new String(data, start, position - start, UTF_8);
    }

    /** A reader of what is left. This one stays where it is. */
    public ByteReader duplicate() {
        return new ByteReader(data, position, end);
    }

    /** A reader of the next bytes alone. */
    public ByteReader slice(long length) {
        int start = skip(length);
        return new ByteReader(data, start, position);
    }

    /** What is left, without consuming or copying it. */
    public ByteBuffer view() {
        return ByteBuffer.wrap(data, position, remaining());
    }

    /** What is left, without consuming or copying it. */
    public InputStream stream() {
        return new ByteArrayInputStream(data, position, remaining());
    }

    /** A copy of what is left, without consuming it. */
    public byte[] toArray() {
        return Arrays.copyOfRange(data, position, end);
    }

    public boolean isUtf8() {
        return Utf8.isWellFormed(data, position, remaining());
    }

    public int compareUnsigned(ByteReader other) {
        return Arrays.compareUnsigned(data, position, end, other.data, other.position, other.end);
    }

    public boolean startsWith(String ascii) {
        if (ascii.length() > remaining()) {
            return false;
        }
        for (int index = 0; index < ascii.length(); index++) {
            if (data[position + index] != ascii.charAt(index)) {
                return false;
            }
        }
        return true;
    }
}
