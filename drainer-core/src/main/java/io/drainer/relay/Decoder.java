package io.drainer.relay;

import static io.drainer.relay.RelayDamagedException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Reads what {@link Encoder} wrote. No length is trusted beyond the bytes that are left. */
final class Decoder {
    private final byte[] buffer;
    private final int end;
    private int at;

    Decoder(byte[] buffer, int start, int length) {
        this.buffer = buffer;
        this.at = start;
        this.end = start + length;
    }

    boolean hasMore() {
        return at < end;
    }

    int tag() {
        require(at < end, "a record ends early");
        return buffer[at++] & 0xFF;
    }

    boolean flag() {
        return tag() != 0;
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int group = tag();
            value |= (long) (group & 0x7F) << shift;
            if (group < 0x80) {
                return value;
            }
        }
        throw new RelayDamagedException("a number is too long");
    }

    long signed() {
        long value = number();
        return (value >>> 1) ^ -(value & 1);
    }

    /** How many items follow, each of at least one byte. */
    int count() {
        long count = number();
        require(count >= 0 && count <= end - at, "a length exceeds its record");
        return (int) count;
    }

    byte[] bytes() {
        int length = count();
        at += length;
        return Arrays.copyOfRange(buffer, at - length, at);
    }

    String text() {
        int length = count();
        at += length;
        return new String(buffer, at - length, length, UTF_8);
    }

    <T> List<T> list(Supplier<T> item) {
        int count = count();
        List<T> items = new ArrayList<>(count);
        while (items.size() < count) {
            items.add(item.get());
        }
        return items;
    }

    /** The member of {@code choices} that the next tag stands for. */
    <T> T choice(List<T> choices) {
        int tag = tag();
        if (tag >= choices.size()) {
            throw unknown(tag);
        }
        return choices.get(tag);
    }

    static RelayDamagedException unknown(int tag) {
        return new RelayDamagedException("a record holds the unknown tag " + tag);
    }
}
