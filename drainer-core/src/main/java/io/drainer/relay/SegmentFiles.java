package io.drainer.relay;

import io.drainer.model.disk.FileCalls;
import io.drainer.model.disk.PrivateFiles;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes to a relay folder that are not the writing of records. */
final class SegmentFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentFiles.class);

    /** The checkpoint may share the disk. Without room for it nothing could be applied, and so nothing be deleted. */
    private static final long MOST_RESERVED_BYTES = 1 << 20;

    private final Path folder;
    private volatile @Nullable FileStore disk;

    SegmentFiles(Path folder) {
        this.folder = folder;
    }

    FileChannel create(long number) throws IOException {
        Files.createDirectories(folder);
        PrivateFiles.restrict(folder);
        return PrivateFiles.open(
                SegmentFormat.file(folder, number), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    void syncFolder() {
        FileCalls.syncFolderIfPossible(folder);
    }

    /** Shuts other users out of a log that was left open to them. */
    void restrict() {
        PrivateFiles.restrict(folder);
        try {
            SegmentFormat.list(folder).forEach(number -> PrivateFiles.restrict(SegmentFormat.file(folder, number)));
        } catch (IOException e) {
            throw SegmentReader.unreadable(folder, e);
        }
    }

    /** Cuts a segment to that length, or deletes it if there is none. */
    void trim(long number, @Nullable Long length) throws IOException {
        Path file = SegmentFormat.file(folder, number);
        if (length == null) {
            Files.deleteIfExists(file);
        } else if (Files.exists(file)) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(length);
            }
        }
    }

    /** As {@link #trim}, where a failure only wastes space. */
    void tryTrim(long number, @Nullable Long length) {
        try {
            trim(number, length);
        } catch (IOException e) {
            LOG.warn("Could not free the space of a relay segment: {}", e.toString());
        }
    }

    /** Leaves only these segments, with these lengths. */
    void keepOnly(Map<Long, Long> lengths) throws IOException {
        for (long number : SegmentFormat.list(folder)) {
            trim(number, lengths.get(number));
        }
    }

    /** Throws if the disk is known to lack that much room, beside a small reserve. */
    void requireSpace(long bytes) throws IOException {
        long total;
        long usable;
        try {
            FileStore known = disk;
            FileStore store = known != null ? known : Files.getFileStore(folder);
            disk = store;
            total = store.getTotalSpace();
            usable = store.getUsableSpace();
        } catch (IOException e) {
            LOG.debug("Could not learn the free space, so the next write has to tell", e);
            return;
        }
        long needed = bytes + Math.min(MOST_RESERVED_BYTES, total / 16);
        // A file system that keeps no count reports a size of 0.
        if (total > 0 && usable < needed) {
            throw new IOException("the disk has %d bytes free, and at least %d are needed".formatted(usable, needed));
        }
    }

    OutageException unwritable(IOException cause) {
        return new OutageException(
                "the relay log in %s cannot be written (%s); free some disk space, or mend the folder"
                        .formatted(folder, cause),
                cause);
    }
}
