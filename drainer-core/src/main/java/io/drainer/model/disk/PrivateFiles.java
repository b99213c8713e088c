package io.drainer.model.disk;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Keeps the files that hold rows for their owner alone, whatever the umask, on every file system that has such rights. */
public final class PrivateFiles {
    private static final Set<PosixFilePermission> READ_WRITE = PosixFilePermissions.fromString("rw-------");
    private static final Set<PosixFilePermission> OWNERS = PosixFilePermissions.fromString("rwx------");

    private PrivateFiles() {}

    /** A file that this creates is private from its first moment, since a reader who had opened it would keep it. */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        return hasRights(file)
                ? FileChannel.open(file, Set.of(options), PosixFilePermissions.asFileAttribute(READ_WRITE))
                : FileChannel.open(file, options);
    }

    /** Takes away the rights of all others to a file or folder, if it exists. Some mounts refuse, which stops nothing. */
    public static void restrict(Path path) {
        try {
            Set<PosixFilePermission> rights = hasRights(path) ? Files.getPosixFilePermissions(path) : Set.of();
            if (!OWNERS.containsAll(rights)) {
                Files.setPosixFilePermissions(path, Sets.intersection(rights, OWNERS));
            }
        } catch (NoSuchFileException e) {
            // What is not there cannot be read.
        } catch (IOException e) {
            LoggerFactory.getLogger(PrivateFiles.class)
                    .warn(
                            "Other users may be able to read the rows in {}, whose rights cannot be changed: {}",
                            path,
                            e.toString());
        }
    }

    private static boolean hasRights(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
