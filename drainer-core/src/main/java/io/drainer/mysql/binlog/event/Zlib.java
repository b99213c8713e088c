package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * What MariaDB compresses: the end of an event under {@code log_bin_compress}, and the values of a COMPRESSED column.
 * Both are a byte of flags, the plain length with its high byte first, and deflated data.
 */
final class Zlib {
    private static final int METHOD = 0xF0;
    private static final int ZLIB = 0x80;
    private static final int UNWRAPPED = 0x08;
    private static final int LENGTH_BYTES = 0x07;
    /** Deflate cannot do better, so a damaged length is refused before any memory is taken for it. */
    private static final int BEST_RATIO = 1032;

    private Zlib() {}

    /** The value of a column that holds at most this many bytes. One that would not shrink is stored behind a zero. */
    static byte[] columnValue(ByteReader stored, long size) {
        if (!stored.hasMore()) {
            return new byte[0];
        }
        if (stored.peek() != 0) {
            return inflate(stored, 0, size);
        }
        stored.skip(1);
        require(stored.remaining() <= size, "a value is longer than its column");
        return stored.bytes(stored.remaining());
    }

    /** Consumes all of {@code packed}, and leaves the first {@code start} bytes of the result to the caller. */
    static byte[] inflate(ByteReader packed, int start, long most) {
        int flags = packed.unsignedByte();
        int lengthBytes = flags & LENGTH_BYTES;
        require(
                (flags & METHOD) == ZLIB && lengthBytes >= 1 && lengthBytes <= 4,
                "data is compressed in an unknown way");
        long length = packed.bigEndian(lengthBytes);
        require(
                length <= Math.min(most, Event.MAX_LENGTH) && length <= (long) packed.remaining() * BEST_RATIO,
                "compressed data has an impossible length");
        byte[] plain = new byte[start + (int) length];
        Inflater inflater = new Inflater((flags & UNWRAPPED) != 0);
        try {
            inflater.setInput(packed.view());
            require(
                    inflater.inflate(plain, start, (int) length) == length
                            && inflater.inflate(new byte[1]) == 0
                            && inflater.finished()
                            && inflater.getRemaining() == 0,
                    "compressed data is not as long as it says");
        } catch (DataFormatException e) {
            throw new MalformedBytesException("compressed data is damaged", e);
        } finally {
            inflater.end();
        }
        packed.skip(packed.remaining());
        return plain;
    }
}
