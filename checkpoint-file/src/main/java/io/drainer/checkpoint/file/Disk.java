package io.drainer.checkpoint.file;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.StoreException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** File operations that survive a power loss, and what their failures mean. */
final class Disk {
    private Disk() {}

    static void create(Path file, byte[] content, boolean durable, FileAttribute<?>... rights) throws IOException {
        try (FileChannel channel =
                FileChannel.open(file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), rights)) {
            Channels.newOutputStream(channel).write(content);
            if (durable) {
                channel.force(true);
            }
        }
    }

    /** The rights of a file in that folder that only its owner may read, where the file system has such. */
    static FileAttribute<?>[] ownerOnly(Path folder) {
        return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                }
                : new FileAttribute<?>[0];
    }

    /** Renames within one folder. */
    static void renameDurably(Path from, Path to) throws IOException {
        // Opened first: the folder may move at any moment, and a rename that was done must not be reported as fenced.
        try (FileChannel folder = FileChannel.open(requireNonNull(to.getParent()))) {
            rename(from, to);
            folder.force(true);
        }
    }

    static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    static void createFolders(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolders(parent);
            Files.createDirectories(folder);
            try (FileChannel names = FileChannel.open(parent)) {
                names.force(true);
            }
        }
    }

    static List<Path> list(Path folder, String glob) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            return ImmutableList.sortedCopyOf(entries);
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
    }

    static StoreException translate(Path root, IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return new StoreException.Unusable(
                    "the checkpoint store %s cannot be used: access to %s is denied; let this user read and write the folder"
                            .formatted(root, failure.getMessage()),
                    failure);
        }
        if (failure instanceof NotDirectoryException || failure instanceof FileAlreadyExistsException) {
            return new StoreException.Unusable(
                    "the checkpoint store %s cannot be used: %s is not a folder; move the file in its way, or correct dir"
                            .formatted(root, failure.getMessage()),
                    failure);
        }
        return new StoreException.Unavailable(
                "the checkpoint store %s is unavailable: %s".formatted(root, failure), failure);
    }
}
