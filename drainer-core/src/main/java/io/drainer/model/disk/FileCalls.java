package io.drainer.model.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** The calls on files that the JDK has no one method for. */
public final class FileCalls {
    private FileCalls() {}

    /** Locks the file until the channel is closed. False if it is locked already, be that by this process. */
    public static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    /** Makes new and deleted names in a folder survive a power loss. */
    public static void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }

    /** For a data-dir, which may be on a file system that cannot sync a folder. */
    public static void syncFolderIfPossible(Path folder) {
        try {
            syncFolder(folder);
        } catch (IOException e) {
            LoggerFactory.getLogger(FileCalls.class).trace("This file system does not sync folders", e);
        }
    }
}
