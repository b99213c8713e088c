package io.drainer.file;

import io.drainer.model.disk.PrivateFiles;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The encoded rows of the open transaction. A record starts with its length, so they wait here until the last has come:
 * in memory, or in a file once they are many. Safe for any thread.
 */
final class PendingRows implements Closeable {
    private static final int MOST_HELD_BYTES = 4 << 20;

    private final Path overflow;
    private ByteArrayOutputStream held = new ByteArrayOutputStream();
    private long spilled;
    private boolean closed;

    PendingRows(Path folder) throws IOException {
        // reparo passes over names that end like this.
        overflow = folder.resolve("drainer-rows.tmp");
        Files.deleteIfExists(overflow);
    }

    synchronized void add(byte[] bytes) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        held.writeBytes(bytes);
        if (held.size() > MOST_HELD_BYTES) {
            try (OutputStream out = Channels.newOutputStream(
                    PrivateFiles.open(overflow, StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
                held.writeTo(out);
            }
            spilled += held.size();
            held = new ByteArrayOutputStream();
        }
    }

    synchronized long size() {
        return spilled + held.size();
    }

    /** Writes them out, and forgets them. */
    synchronized void drainTo(OutputStream out) throws IOException {
        if (spilled > 0) {
            if (Files.copy(overflow, out) != spilled) {
                throw new IOException(overflow + " was changed by something else");
            }
            Files.delete(overflow);
            spilled = 0;
        }
        held.writeTo(out);
        held.reset();
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            Files.deleteIfExists(overflow);
        }
    }
}
