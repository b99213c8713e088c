package io.drainer.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.drainer.checkpoint.NodeId;
import io.drainer.model.disk.FileCalls;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The right to write a folder. A file names the node that owns the folder, and gives the folder an id, so that a
 * checkpoint never cuts back files that it does not describe.
 *
 * <p>Nothing can keep a process from writing to a file that it has open, so a successor waits until the holder is gone.
 */
record FolderLock(FileChannel channel, String folderId) implements Closeable {
    // reparo passes over names that end like these. They are two files, because to read one is to lose its lock.
    static final String OWNER = "drainer-owner.lock";
    private static final String LOCK = "drainer.lock";

    static FolderLock take(Path folder, NodeId node) throws IOException {
        var unused = idIfAvailable(folder, node);
        Path file = Files.createDirectories(folder).resolve(LOCK);
        FileChannel channel = FileChannel.open(file, CREATE, WRITE);
        try {
            if (!FileCalls.tryLock(channel)) {
                throw new OutageException("another process still holds " + file + "; end it if it is frozen", null);
            }
            Optional<String> known = idIfAvailable(folder, node);
            return new FolderLock(channel, known.isPresent() ? known.get() : adopt(folder, node));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Refuses another node's folder. Empty if it has no owner yet. */
    static Optional<String> idIfAvailable(Path folder, NodeId node) throws IOException {
        Path file = folder.resolve(OWNER);
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        if (lines.size() < 2) {
            return Optional.empty();
        }
        if (!lines.get(0).equals(node.value())) {
            throw new DrainerException(
                    ErrorCode.TABLE_CLAIMED,
                    "the output folder %s belongs to node %s".formatted(folder, lines.get(0)),
                    "give node %s its own dir under [syncer.to]; or, to hand the folder over, stop that node and delete %s"
                            .formatted(node, file));
        }
        return Optional.of(lines.get(1));
    }

    private static String adopt(Path folder, NodeId node) throws IOException {
        String id = UUID.randomUUID().toString();
        Files.writeString(folder.resolve(OWNER), node + "\n" + id + "\n", CREATE, TRUNCATE_EXISTING, SYNC);
        FileCalls.syncFolder(folder);
        return id;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
