package io.drainer.tidb.row;

import java.util.Arrays;

/** A cursor over bytes that may be damaged. No length is believed before it is checked against what is left. */
final class CodecReader {
    private final byte[] bytes;
    private int position;

    CodecReader(byte[] bytes) {
        this.bytes = bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return bytes.length - position;
    }

    void seek(long target) {
        Malformed.unless(target >= 0 && target <= bytes.length, "an offset points outside its row");
        position = (int) target;
    }

    void skip(long count) {
        require(count);
        position += (int) count;
    }

    int peek() {
        require(1);
        return bytes[position] & 0xff;
    }

    int next() {
        require(1);
        return bytes[position++] & 0xff;
    }

    byte[] take(long count) {
        int start = position;
        skip(count);
        return Arrays.copyOfRange(bytes, start, position);
    }

    long bigEndian(int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value = (value << 8) | next();
        }
        return value;
    }

    long littleEndian(int width) {
        return Long.reverseBytes(bigEndian(width)) >>> (64 - 8 * width);
    }

    long unsignedVarint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            long group = next();
            Malformed.unless(shift < 63 || group <= 1, "an integer has more than 64 bits");
            value |= (group & 0x7f) << shift;
            if (group < 0x80) {
                return value;
            }
        }
    }

    long signedVarint() {
        long zigzag = unsignedVarint();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    private void require(long count) {
        Malformed.unless(count >= 0 && count <= remaining(), "a row ends in the middle of a value");
    }
}
