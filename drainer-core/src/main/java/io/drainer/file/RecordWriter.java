package io.drainer.file;

import com.google.common.io.LittleEndianDataOutputStream;
import io.drainer.model.disk.FileCalls;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** Appends records to a folder's files, and starts the next file when one is full. Safe for any thread. */
final class RecordWriter implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;

    /** Writes a payload of a length that was announced. */
    interface Payload {
        void writeTo(OutputStream out) throws IOException;
    }

    private record OpenFile(FileChannel channel, LittleEndianDataOutputStream buffered) {}

    private final FileSink sink;

    /** Null until there is a record for it, so that no file is ever empty. */
    private @Nullable OpenFile file;

    private long index;
    private long bytes;
    private FileOffset committed;
    private boolean closed;

    RecordWriter(FileSink sink, FileOffset end) {
        this.sink = sink;
        this.index = end.index();
        this.bytes = end.bytes();
        this.committed = end;
    }

    synchronized void write(long length, Payload payload) throws IOException {
        requireOpen();
        OpenFile open = file != null ? file : open();
        LittleEndianDataOutputStream out = open.buffered();
        out.writeInt(BinlogFile.MAGIC);
        out.writeLong(length);
        CRC32C crc = new CRC32C();
        payload.writeTo(new CheckedOutputStream(out, crc));
        out.writeInt((int) crc.getValue());
        bytes += BinlogFile.HEAD_BYTES + length + BinlogFile.TAIL_BYTES;
        if (bytes >= sink.settings().fileBytes()) {
            sync();
            open.channel().close();
            file = null;
            index++;
            bytes = 0;
        }
    }

    private OpenFile open() throws IOException {
        FileChannel channel = bytes == 0
                ? BinlogFile.create(sink.folder(), index, sink.clock())
                : BinlogFile.find(sink.folder(), index)
                        .orElseThrow(() -> new FileNotFoundException("file number " + index))
                        .append();
        OutputStream buffered = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
        OpenFile open = new OpenFile(channel, new LittleEndianDataOutputStream(buffered));
        file = open;
        FileCalls.syncFolder(sink.folder());
        return open;
    }

    /** Makes all records durable, and returns their end. */
    synchronized FileOffset commit(long lastCommitTs) throws IOException {
        requireOpen();
        if (index != committed.index() || bytes != committed.bytes()) {
            sync();
        }
        committed = new FileOffset(committed.folderId(), index, bytes, lastCommitTs);
        return committed;
    }

    private void sync() throws IOException {
        if (file != null) {
            file.buffered().flush();
            file.channel().force(false);
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    /** Removes what is not committed, so that a node that stops leaves whole files. */
    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            if (file != null) {
                file.channel().close();
            }
            committed.removeWhatFollows(sink.folder());
        }
    }
}
