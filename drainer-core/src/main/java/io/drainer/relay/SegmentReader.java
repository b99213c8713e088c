package io.drainer.relay;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Reads the records of one segment, checking each. */
final class SegmentReader implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 18;

    private final Path file;
    private final FileChannel channel;
    /** Holds the bytes from {@link #offset} on that were read ahead. */
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private long offset;

    SegmentReader(Path file, long offset) {
        this.file = file;
        this.offset = offset;
        try {
            channel = FileChannel.open(file, StandardOpenOption.READ);
        } catch (NoSuchFileException e) {
            throw new RelayDamagedException(file + " is missing");
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** A lack of rights or of file handles is no damage, and so no reason to drop the log. */
    static DrainerException unreadable(Path path, IOException cause) {
        return new DrainerException(
                ErrorCode.RELAY_UNUSABLE,
                "the relay log cannot be read at %s: %s".formatted(path, cause),
                "make data-dir readable and writable for this user",
                cause);
    }

    long offset() {
        return offset;
    }

    /** The next record's payload, valid until the next call. Reads nothing at or past {@code limit}, which may yet change. */
    Decoder next(long limit) {
        fill(SegmentFormat.FRAME_BYTES, limit);
        int length = buffer.getInt(buffer.position());
        if (length < 0 || buffer.getInt(buffer.position() + 4) != SegmentFormat.guard(length, offset)) {
            throw damaged("has no record");
        }
        fill(SegmentFormat.FRAME_BYTES + (long) length, limit);
        int start = buffer.position() + SegmentFormat.FRAME_BYTES;
        if (buffer.getInt(start - 4) != SegmentFormat.checksum(buffer.array(), start, length)) {
            throw damaged("fails its checksum");
        }
        buffer.position(start + length);
        offset += SegmentFormat.FRAME_BYTES + length;
        return new Decoder(buffer.array(), start, length);
    }

    private void fill(long needed, long limit) {
        if (buffer.remaining() >= needed) {
            return;
        }
        if (needed > Math.min(limit - offset, Integer.MAX_VALUE - 8)) {
            throw new RelayDamagedException(file + " ends inside a record", true);
        }
        int wanted = (int) Math.max(needed, Math.min(BUFFER_BYTES, limit - offset));
        boolean fits = wanted <= buffer.capacity() && buffer.capacity() <= BUFFER_BYTES;
        buffer = fits ? buffer.compact() : ByteBuffer.allocate(wanted).put(buffer);
        try {
            while (buffer.position() < wanted) {
                // In slices, because the JDK copies each read through a native buffer of the same size.
                buffer.limit(buffer.position() + Math.min(wanted - buffer.position(), BUFFER_BYTES));
                if (channel.read(buffer, offset + buffer.position()) < 0) {
                    throw damaged("was cut short");
                }
            }
        } catch (IOException e) {
            throw new RelayDamagedException(file + " cannot be read", e);
        }
        buffer.flip();
    }

    private RelayDamagedException damaged(String what) {
        return new RelayDamagedException("%s %s at offset %d".formatted(file, what, offset));
    }

    @Override
    public void close() {
        RelayLog.closeQuietly(channel);
    }
}
