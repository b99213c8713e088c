package io.drainer.it.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A protobuf message, read from the wire with no schema and no library. */
final class WireFields {
    private final Map<Integer, List<Object>> byNumber = new TreeMap<>();

    WireFields(byte[] message) {
        ByteBuffer in = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        while (in.hasRemaining()) {
            long tag = varint(in);
            Object value = switch ((int) tag & 7) {
                case 0 -> varint(in);
                case 1 -> in.getDouble();
                case 2 -> take(in, varint(in));
                default -> throw new AssertionError("Neither format has the wire type of tag " + tag);
            };
            byNumber.computeIfAbsent((int) (tag >> 3), number -> new ArrayList<>())
                    .add(value);
        }
    }

    static long varint(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte group = in.get();
            value |= (group & 0x7FL) << shift;
            if (group >= 0) {
                return value;
            }
        }
    }

    static byte[] take(ByteBuffer in, long length) {
        byte[] bytes = new byte[Math.toIntExact(length)];
        in.get(bytes);
        return bytes;
    }

    Set<Integer> numbers() {
        return byNumber.keySet();
    }

    /** Fails unless the field is there exactly once. */
    Object only(int number) {
        return Iterables.getOnlyElement(byNumber.getOrDefault(number, List.of()));
    }

    long number(int number) {
        return (Long) only(number);
    }

    byte[] bytes(int number) {
        return (byte[]) only(number);
    }

    String text(int number) {
        return new String(bytes(number), UTF_8);
    }

    WireFields message(int number) {
        return new WireFields(bytes(number));
    }

    List<String> texts(int number) {
        return repeated(number).map(bytes -> new String(bytes, UTF_8)).toList();
    }

    List<WireFields> messages(int number) {
        return repeated(number).map(WireFields::new).toList();
    }

    private Stream<byte[]> repeated(int number) {
        return byNumber.getOrDefault(number, List.of()).stream().map(byte[].class::cast);
    }
}
