package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Builds documents in MySQL's binary format. Each is a type byte and a value, and can be a member of another. */
final class BinaryDocuments {
    private BinaryDocuments() {}

    static byte[] hex(String bytes) {
        return HexFormat.of().parseHex(bytes.replace(" ", ""));
    }

    static byte[] signed(long value) {
        return Bytes.concat(hex("09"), littleEndian(value, 8));
    }

    static byte[] real(double value) {
        return Bytes.concat(hex("0b"), littleEndian(Double.doubleToRawLongBits(value), 8));
    }

    /** Of fewer than 128 bytes. */
    static byte[] text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return Bytes.concat(hex("0c"), littleEndian(bytes.length, 1), bytes);
    }

    static byte[] array(boolean large, List<byte[]> members) {
        return container(large ? 3 : 2, List.of(), members);
    }

    /** With the keys a, b, c and so on. */
    static byte[] object(boolean large, List<byte[]> members) {
        List<Byte> keys = IntStream.range(0, members.size())
                .mapToObj(index -> (byte) ('a' + index))
                .toList();
        return container(large ? 1 : 0, keys, members);
    }

    private static byte[] container(int type, List<Byte> keys, List<byte[]> members) {
        int width = type % 2 == 0 ? 2 : 4;
        int headerLength = 2 * width + keys.size() * (width + 2) + members.size() * (1 + width);
        ByteArrayOutputStream entries = new ByteArrayOutputStream();
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        for (byte key : keys) {
            entries.writeBytes(Bytes.concat(littleEndian(headerLength + data.size(), width), littleEndian(1, 2)));
            data.write(key);
        }
        for (byte[] member : members) {
            entries.write(member[0]);
            if (member[0] >= 4 && member[0] <= (width == 2 ? 6 : 8)) {
                entries.writeBytes(Arrays.copyOfRange(member, 1, 1 + width));
            } else {
                entries.writeBytes(littleEndian(headerLength + data.size(), width));
                data.write(member, 1, member.length - 1);
            }
        }
        return Bytes.concat(
                littleEndian(type, 1),
                littleEndian(members.size(), width),
                littleEndian(headerLength + data.size(), width),
                entries.toByteArray(),
                data.toByteArray());
    }

    private static byte[] littleEndian(long value, int length) {
        return Arrays.copyOf(
                ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                length);
    }
}
