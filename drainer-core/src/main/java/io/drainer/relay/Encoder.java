package io.drainer.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;

/** A growing buffer of the relay format's primitives. */
final class Encoder {
    private static final int INITIAL_BYTES = 1 << 12;
    private static final int RETAINED_BYTES = 1 << 21;

    private byte[] buffer = new byte[INITIAL_BYTES];
    private int length;

    void tag(int value) {
        reserve(1);
        buffer[length++] = (byte) value;
    }

    void flag(boolean value) {
        tag(value ? 1 : 0);
    }

    /** Base 128, low group first; the value is taken as unsigned. */
    void number(long value) {
        reserve(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            buffer[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        buffer[length++] = (byte) rest;
    }

    void signed(long value) {
        number((value << 1) ^ (value >> 63));
    }

    void bytes(byte[] value) {
        number(value.length);
        raw(value);
    }

    void text(String value) {
        bytes(value.getBytes(UTF_8));
    }

    <T> void list(Collection<T> items, Consumer<T> item) {
        number(items.size());
        items.forEach(item);
    }

    void raw(byte[] value) {
        reserve(value.length);
        System.arraycopy(value, 0, buffer, length, value.length);
        length += value.length;
    }

    /** Leaves room to be filled in through {@link #view}. */
    void skip(int count) {
        reserve(count);
        length += count;
    }

    int length() {
        return length;
    }

    /** The content, valid until the next write. */
    ByteBuffer view() {
        return ByteBuffer.wrap(buffer, 0, length);
    }

    byte[] toArray() {
        return Arrays.copyOf(buffer, length);
    }

    void truncate(int newLength) {
        length = newLength;
        if (newLength == 0 && buffer.length > RETAINED_BYTES) {
            buffer = new byte[INITIAL_BYTES];
        }
    }

    /** Drops that many bytes from the start. */
    void discard(int count) {
        System.arraycopy(buffer, count, buffer, 0, length - count);
        truncate(length - count);
    }

    private void reserve(int more) {
        if (length + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(length + more + INITIAL_BYTES, length + length / 2));
        }
    }
}
