package io.drainer.tidb.row;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.collect.Lists;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.json.JsonEncoder;
import io.drainer.mysql.json.JsonEncoder.Encoded;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Turns TiDB's binary JSON into MySQL's. TiDB's objects and arrays are laid out like MySQL's large ones, and the plain
 * scalars are the same. What differs: MySQL sorts keys by length first, numbers opaque values otherwise, and stores
 * dates and times as opaque values.
 */
final class JsonTranscoder {
    /** MySQL's own limit. */
    private static final int MAX_DEPTH = 100;

    private static final int OBJECT = 0x01;
    private static final int ARRAY = 0x03;
    private static final int LITERAL = 0x04;
    private static final int SIGNED = 0x09;
    private static final int UNSIGNED = 0x0a;
    private static final int DOUBLE = 0x0b;
    private static final int STRING = 0x0c;
    private static final int OPAQUE = 0x0d;
    private static final int DATE = 0x0e;
    private static final int DATETIME = 0x0f;
    private static final int TIMESTAMP = 0x10;
    private static final int DURATION = 0x11;

    private static final int HEADER = 8;
    private static final int KEY_ENTRY = 6;
    private static final int VALUE_ENTRY = 5;
    private static final byte[] NO_KEY = {};
    private static final Comparator<byte[]> MYSQL_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    /** Input not yet accounted for. Entries that all point at one value must not multiply it. */
    private long budget;

    private JsonTranscoder(long budget) {
        this.budget = budget;
    }

    /** Reads a type byte and a value, and leaves the reader after them. */
    static byte[] transcode(ByteReader in) {
        return new JsonTranscoder(in.remaining())
                .value(in.unsignedByte(), in, 1)
                .asDocument();
    }

    private Encoded value(int type, ByteReader in, int depth) {
        return switch (type) {
            case OBJECT, ARRAY -> container(type == OBJECT, in, depth);
            case LITERAL -> {
                require(in.peek() <= 2, "a JSON literal is none of null, true and false");
                yield new Encoded(type, in.bytes(1));
            }
            case SIGNED, UNSIGNED -> new Encoded(type, take(in, 8));
            case DOUBLE -> {
                require(
                        Double.isFinite(Double.longBitsToDouble(in.ahead(0).littleEndian(8))),
                        "a JSON number is not finite");
                yield new Encoded(type, take(in, 8));
            }
            case STRING -> JsonEncoder.text(counted(in));
            case OPAQUE -> JsonEncoder.opaque(in.unsignedByte(), counted(in));
            case DATE -> temporal(10, dateTime(in));
            case DATETIME -> temporal(12, dateTime(in));
            case TIMESTAMP -> temporal(7, dateTime(in));
            // Nanoseconds, and four bytes for the number of fraction digits, which MySQL does not keep.
            case DURATION ->
                temporal(11, TemporalCodec.packDuration(in.slice(12).littleEndian(8)));
            default -> throw new MalformedBytesException("a JSON value has the unknown type " + type);
        };
    }

    private Encoded container(boolean isObject, ByteReader in, int depth) {
        if (depth > MAX_DEPTH) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON document is nested more than %d levels deep".formatted(MAX_DEPTH),
                    "add the transaction's commit ts to ignore-txn-commit-ts, and mend its rows by hand");
        }
        ByteReader header = in.ahead(0);
        long count = header.littleEndian(4);
        ByteReader whole = in.slice(header.littleEndian(4));
        ByteReader entries = whole.ahead(HEADER);
        ByteReader keyEntries = entries.slice(isObject ? count * KEY_ENTRY : 0);
        ByteReader valueEntries = entries.slice(count * VALUE_ENTRY);
        int headerSize = whole.remaining() - entries.remaining();
        spend(headerSize);

        List<Map.Entry<byte[], Encoded>> members = new ArrayList<>();
        while (valueEntries.hasMore()) {
            byte[] key = isObject ? take(whole.ahead(keyEntries.littleEndian(4)), keyEntries.unsignedShort()) : NO_KEY;
            int type = valueEntries.unsignedByte();
            ByteReader content = valueEntries.slice(4);
            // An entry holds a literal itself, and the offset of any other value.
            if (type != LITERAL) {
                long offset = content.littleEndian(4);
                require(offset >= headerSize, "a JSON value overlaps its container's header");
                content = whole.ahead(offset);
            }
            members.add(Map.entry(key, value(type, content, depth + 1)));
        }
        members.sort(Map.Entry.comparingByKey(MYSQL_ORDER));
        return JsonEncoder.container(
                isObject,
                isObject ? Lists.transform(members, Map.Entry::getKey) : List.of(),
                Lists.transform(members, Map.Entry::getValue));
    }

    private static long dateTime(ByteReader in) {
        long bits = in.littleEndian(8);
        long month = (bits >>> 46) & 15;
        require(month <= 12, "a month is out of range");
        return TemporalCodec.pack(
                bits >>> 50,
                month,
                (bits >>> 41) & 31,
                (bits >>> 36) & 31,
                (bits >>> 30) & 63,
                (bits >>> 24) & 63,
                (bits >>> 4) & 0xfffff);
    }

    private Encoded temporal(int mysqlColumnType, long packed) {
        spend(8);
        return JsonEncoder.temporal(mysqlColumnType, packed);
    }

    private byte[] counted(ByteReader in) {
        int before = in.remaining();
        byte[] bytes = in.bytes(in.varint());
        spend(before - in.remaining());
        return bytes;
    }

    private byte[] take(ByteReader in, long size) {
        byte[] bytes = in.bytes(size);
        spend(size);
        return bytes;
    }

    private void spend(long size) {
        budget -= size;
        require(budget >= 0, "the values of a JSON document overlap");
    }
}
