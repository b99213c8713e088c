package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** What has yet to arrive of a long event's body. Closing it does nothing: it is {@linkplain #finish finished}. */
final class EventTail extends InputStream {
    private final InputStream source;
    private @Nullable CRC32 checksum;
    private long left;

    /** @param checksum of the bytes that came before; null if no checksum follows the body */
    EventTail(InputStream source, long length, @Nullable CRC32 checksum) {
        this.source = source;
        this.left = length;
        this.checksum = checksum;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    /** Gives all that is asked for, unless the body ends. */
    @Override
    public int read(byte[] target, int start, int length) {
        if (left == 0) {
            return -1;
        }
        int count = (int) Math.min(length, left);
        fill(target, start, count);
        left -= count;
        if (checksum != null) {
            checksum.update(target, start, count);
        }
        return count;
    }

    /** Passes over what is left, and verifies the checksum. */
    void finish() {
        byte[] passed = new byte[(int) Math.min(left, 1 << 16)];
        while (left > 0) {
            int unused = read(passed, 0, passed.length);
        }
        if (checksum != null) {
            byte[] stated = new byte[Event.CHECKSUM_LENGTH];
            fill(stated, 0, stated.length);
            require(
                    checksum.getValue() == ByteReader.littleEndian(stated, 0, stated.length),
                    "an event does not match its checksum");
            checksum = null;
        }
    }

    private void fill(byte[] target, int start, int length) {
        try {
            require(source.readNBytes(target, start, length) == length, "an event is not as long as its header says");
        } catch (IOException e) {
            throw new MalformedBytesException("an event is damaged or cut short", e);
        }
    }
}
