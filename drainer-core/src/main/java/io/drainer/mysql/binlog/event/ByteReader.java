package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.binlog.event.MalformedEventException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads part of an array. Every length is checked against what is left before anything is allocated for it. */
final class ByteReader {
    private final byte[] data;
    private final int end;
    private int position;

    ByteReader(byte[] data, int start, int end) {
        this.data = data;
        this.position = start;
        this.end = end;
    }

    boolean hasMore() {
        return position < end;
    }

    int remaining() {
        return end - position;
    }

    /** Moves on, and returns where the bytes passed over begin. */
    @CanIgnoreReturnValue
    int skip(long length) {
        require(length >= 0 && length <= end - position, "an event ends in the middle of a field");
        int start = position;
        position += (int) length;
        return start;
    }

    int unsignedByte() {
        return data[skip(1)] & 0xFF;
    }

    int unsignedShort() {
        return (int) littleEndian(2);
    }

    long littleEndian(int length) {
        return littleEndian(data, skip(length), length);
    }

    static long littleEndian(byte[] data, int start, int length) {
        long value = 0;
        for (int index = start + length - 1; index >= start; index--) {
            value = value << 8 | (data[index] & 0xFF);
        }
        return value;
    }

    long bigEndian(int length) {
        long value = 0;
        for (int index = skip(length); index < position; index++) {
            value = value << 8 | (data[index] & 0xFF);
        }
        return value;
    }

    /** The client protocol's length-encoded integer. */
    long packed() {
        int first = unsignedByte();
        return switch (first) {
            case 251, 255 -> throw new MalformedEventException("a length is not a number");
            case 252 -> littleEndian(2);
            case 253 -> littleEndian(3);
            case 254 -> littleEndian(8);
            default -> first;
        };
    }

    /** The integer of MySQL's newer serialization format: each low one bit of the first byte announces another byte. */
    long variable() {
        int first = unsignedByte();
        int more = Integer.numberOfTrailingZeros(~first);
        return more == 8 ? littleEndian(8) : littleEndian(more) << (7 - more) | first >> (more + 1);
    }

    /** Passes over a bitmap, and returns the handle that {@link #bit} takes. */
    int bitmap(int bits) {
        return skip((bits + 7) / 8);
    }

    boolean bit(int bitmap, int index) {
        return (data[bitmap + index / 8] >> (index % 8) & 1) != 0;
    }

    byte[] bytes(long length) {
        int start = skip(length);
        return Arrays.copyOfRange(data, start, position);
    }

    String text(long length) {
        int start = skip(length);
        return new String(data, start, position - start, UTF_8);
    }

    /** A reader of the next bytes alone. */
    ByteReader slice(long length) {
        int start = skip(length);
        return new ByteReader(data, start, position);
    }

    /** What is left, without consuming or copying it. */
    ByteBuffer view() {
        return ByteBuffer.wrap(data, position, remaining());
    }

    /** What is left, without consuming or copying it. */
    InputStream stream() {
        return new ByteArrayInputStream(data, position, remaining());
    }

    boolean startsWith(String ascii) {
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
