package io.drainer.tidb.row;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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
    private static final int MYSQL_OPAQUE = 0x0f;

    private static final int HEADER = 8;
    private static final int KEY_ENTRY = 6;
    private static final int VALUE_ENTRY = 5;
    private static final byte[] NO_KEY = {};

    private final CodecReader in;
    private ByteBuffer out = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    /** Input not yet accounted for. Entries that all point at one value must not multiply it. */
    private long budget;

    private JsonTranscoder(CodecReader in) {
        this.in = in;
        this.budget = in.remaining();
    }

    /** Reads a type byte and a value, and leaves the reader after them. */
    static byte[] transcode(CodecReader in) {
        JsonTranscoder transcoder = new JsonTranscoder(in);
        int type = in.next();
        transcoder.room(1).put(mysqlType(type));
        transcoder.value(type, 1);
        return Arrays.copyOf(transcoder.out.array(), transcoder.out.position());
    }

    private static byte mysqlType(int type) {
        return (byte) (type < OPAQUE ? type : MYSQL_OPAQUE);
    }

    private void value(int type, int depth) {
        switch (type) {
            case OBJECT, ARRAY -> container(type == OBJECT, depth);
            case LITERAL -> room(1).put(literal(in.next()));
            case SIGNED, UNSIGNED -> copy(8);
            case DOUBLE -> {
                copy(8);
                Malformed.unless(Double.isFinite(out.getDouble(out.position() - 8)), "a JSON number is not finite");
            }
            case STRING -> copyWithLength();
            case OPAQUE -> {
                copy(1);
                copyWithLength();
            }
            case DATE -> temporal(10, dateTime());
            case DATETIME -> temporal(12, dateTime());
            case TIMESTAMP -> temporal(7, dateTime());
            case DURATION -> {
                temporal(11, TemporalCodec.packDuration(in.littleEndian(8)));
                in.skip(4);
            }
            default -> throw Malformed.because("a JSON value has the unknown type " + type);
        }
    }

    private void container(boolean object, int depth) {
        if (depth > MAX_DEPTH) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON document is nested more than %d levels deep".formatted(MAX_DEPTH),
                    "add the transaction's commit ts to ignore-txn-commit-ts, and mend its rows by hand");
        }
        int source = in.position();
        long count = in.littleEndian(4);
        long size = in.littleEndian(4);
        long keyEntries = object ? count * KEY_ENTRY : 0;
        long headerSize = HEADER + keyEntries + count * VALUE_ENTRY;
        Malformed.unless(
                headerSize <= size && size - HEADER <= in.remaining(), "a JSON container is larger than its row");
        spend(headerSize);

        int target = out.position();
        room((int) headerSize).putInt((int) count).position(target + (int) headerSize);
        List<Member> members = members(source, (int) count, object);
        for (int i = 0; object && i < members.size(); i++) {
            byte[] key = members.get(i).key;
            int entry = target + HEADER + i * KEY_ENTRY;
            out.putInt(entry, out.position() - target).putShort(entry + 4, (short) key.length);
            room(key.length).put(key);
        }
        int values = HEADER + (int) keyEntries;
        for (int i = 0; i < members.size(); i++) {
            in.seek(source + values + (long) members.get(i).index * VALUE_ENTRY);
            int type = in.next();
            long content = in.littleEndian(4);
            int entry = target + values + i * VALUE_ENTRY;
            out.put(entry, mysqlType(type));
            if (type == LITERAL) {
                out.putInt(entry + 1, literal((int) content & 0xff));
            } else {
                Malformed.unless(content >= headerSize, "a JSON value overlaps its container's header");
                out.putInt(entry + 1, out.position() - target);
                in.seek(source + content);
                value(type, depth + 1);
                Malformed.unless(in.position() <= source + size, "a JSON value lies outside its container");
            }
        }
        out.putInt(target + 4, out.position() - target);
        in.seek(source + size);
    }

    /** In the order in which MySQL stores them. */
    private List<Member> members(int source, int count, boolean object) {
        List<Member> members = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            members.add(new Member(i, object ? key(source, i) : NO_KEY));
        }
        members.sort(null);
        return members;
    }

    private byte[] key(int source, int index) {
        in.seek(source + HEADER + (long) index * KEY_ENTRY);
        long offset = in.littleEndian(4);
        long length = in.littleEndian(2);
        in.seek(source + offset);
        spend(length);
        return in.take(length);
    }

    private static byte literal(int code) {
        Malformed.unless(code <= 2, "a JSON literal is none of null, true and false");
        return (byte) code;
    }

    private long dateTime() {
        long bits = in.littleEndian(8);
        long month = (bits >>> 46) & 15;
        Malformed.unless(month <= 12, "a month is out of range");
        return TemporalCodec.pack(
                bits >>> 50,
                month,
                (bits >>> 41) & 31,
                (bits >>> 36) & 31,
                (bits >>> 30) & 63,
                (bits >>> 24) & 63,
                (bits >>> 4) & 0xfffff);
    }

    private void temporal(int mysqlColumnType, long packed) {
        spend(8);
        room(10).put((byte) mysqlColumnType).put((byte) 8).putLong(packed);
    }

    private void copyWithLength() {
        int start = in.position();
        in.skip(in.unsignedVarint());
        int size = in.position() - start;
        in.seek(start);
        copy(size);
    }

    private void copy(int size) {
        spend(size);
        room(size).put(in.take(size));
    }

    private void spend(long size) {
        budget -= size;
        Malformed.unless(budget >= 0, "the values of a JSON document overlap");
    }

    private ByteBuffer room(int size) {
        if (out.remaining() < size) {
            out = ByteBuffer.allocate(Math.max(out.capacity() * 2, out.position() + size))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(out.flip());
        }
        return out;
    }

    /** The key of one entry, with its place in TiDB's order. */
    private static final class Member implements Comparable<Member> {
        final int index;
        final byte[] key;

        Member(int index, byte[] key) {
            this.index = index;
            this.key = key;
        }

        @Override
        public int compareTo(Member other) {
            return key.length != other.key.length
                    ? Integer.compare(key.length, other.key.length)
                    : Arrays.compareUnsigned(key, other.key);
        }
    }
}
