package io.drainer.file;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the records of a {@link BinlogFile}, each checked before it is handed over. */
final class RecordReader implements Closeable {
    /** Larger records are mapped, so that the heap need not hold them. */
    private static final int MOST_COPIED_BYTES = 1 << 20;

    /** The file is not as a writer leaves it. */
    static final class Damage extends IOException {
        private final long offset;
        private final boolean tornTail;

        private Damage(String fault, long offset, boolean tornTail) {
            super("the record at byte " + offset + " " + fault);
            this.offset = offset;
            this.tornTail = tornTail;
        }

        long offset() {
            return offset;
        }

        /** Whether the file merely ends inside the record, as it does after a crash. */
        boolean isTornTail() {
            return tornTail;
        }
    }

    private final FileChannel channel;
    private final long size;
    private long offset;

    RecordReader(Path file) throws IOException {
        channel = FileChannel.open(file);
        size = channel.size();
    }

    /** Where the next record starts. */
    long offset() {
        return offset;
    }

    /** The next payload, or null at the end of the file. */
    @Nullable
    ByteBuffer next() throws IOException {
        if (offset == size) {
            return null;
        }
        if (size - offset >= Integer.BYTES && read(offset, Integer.BYTES).getInt() != BinlogFile.MAGIC) {
            throw new Damage("does not start with the magic number of a binlog file", offset, false);
        }
        long length = read(offset + Integer.BYTES, Long.BYTES).getLong();
        if (length < 0 || length > Integer.MAX_VALUE) {
            throw new Damage("claims a length above the limit of 2 GiB", offset, false);
        }
        long start = offset + BinlogFile.HEAD_BYTES;
        int expected = read(start + length, BinlogFile.TAIL_BYTES).getInt();
        ByteBuffer payload = read(start, (int) length);
        CRC32C crc = new CRC32C();
        crc.update(payload.duplicate());
        if ((int) crc.getValue() != expected) {
            throw new Damage("has a wrong checksum", offset, false);
        }
        offset = start + length + BinlogFile.TAIL_BYTES;
        return payload;
    }

    private ByteBuffer read(long from, int length) throws IOException {
        if (from + length > size) {
            throw cutShort();
        }
        if (length > MOST_COPIED_BYTES) {
            return channel.map(FileChannel.MapMode.READ_ONLY, from, length);
        }
        ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.hasRemaining()) {
            if (channel.read(bytes, from + bytes.position()) < 0) {
                throw cutShort();
            }
        }
        return bytes.flip();
    }

    private Damage cutShort() {
        return new Damage("is cut short, as by a crash or while it is being written", offset, true);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
