package io.drainer.engine.node.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.drainer.checkpoint.NodeRecord;
import io.drainer.model.disk.FileCalls;
import io.drainer.model.disk.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that a node's process keeps locked while it lives, so that a successor on its machine need not wait for its lease. */
public final class OwnerLock {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerLock.class);

    private record Held(long epoch, FileChannel channel) {}

    private final EpochFiles files;
    private @Nullable Held held;

    OwnerLock(Path folder) {
        this.files = new EpochFiles(folder, "owner-");
    }

    /** Replaces the files of earlier owners by one for this process. */
    public void take(long epoch, String owner) {
        release();
        try {
            PrivateFiles.restrict(Files.createDirectories(files.folder()));
            for (Path file : files.list().values()) {
                Files.deleteIfExists(file);
            }
            FileChannel channel = PrivateFiles.open(files.of(epoch), CREATE_NEW, READ, WRITE);
            held = new Held(epoch, channel);
            if (FileCalls.tryLock(channel)) {
                channel.write(ByteBuffer.wrap(signature(owner)));
            }
        } catch (IOException e) {
            // A full disk must not keep the relay log from being applied. A successor waits for the lease instead.
            LOG.debug("Could not lock the owner file", e);
        }
    }

    boolean isHeld() {
        return held != null;
    }

    /** The epoch of the file that this process holds. If it holds none, it first takes the last owner's, if that is free. */
    Optional<Long> takeLastOwners() throws IOException {
        Map.Entry<Long, Path> last = held == null ? files.list().lastEntry() : null;
        if (last != null) {
            FileChannel channel = FileChannel.open(last.getValue(), READ, WRITE);
            try {
                // A successor deletes the file before it touches the relay log.
                if (FileCalls.tryLock(channel) && Files.exists(last.getValue())) {
                    held = new Held(last.getKey(), channel);
                }
            } finally {
                if (held == null) {
                    channel.close();
                }
            }
        }
        return Optional.ofNullable(held).map(Held::epoch);
    }

    /** Whether that owner ran in this very folder and has ended. False proves nothing. */
    public boolean provesDead(NodeRecord record) {
        try {
            if (held != null && held.epoch() == record.epoch()) {
                // Closing a second channel to the file would free our lock on it.
                return isSigned(held.channel(), record.owner());
            }
            try (FileChannel channel = FileChannel.open(files.of(record.epoch()), READ, WRITE)) {
                return FileCalls.tryLock(channel) && isSigned(channel, record.owner());
            }
        } catch (IOException e) {
            return false;
        }
    }

    private boolean isSigned(FileChannel channel, String owner) throws IOException {
        byte[] expected = signature(owner);
        return Arrays.equals(
                expected, Channels.newInputStream(channel.position(0)).readNBytes(expected.length + 1));
    }

    /** With the folder's identity, because the copy of a live owner's file is not locked. */
    private byte[] signature(String owner) throws IOException {
        Object identity =
                Files.readAttributes(files.folder(), BasicFileAttributes.class).fileKey();
        return (owner + "\n" + files.folder().toRealPath() + "\n" + identity + "\n").getBytes(UTF_8);
    }

    void release() {
        if (held != null) {
            FileChannel channel = held.channel();
            held = null;
            try {
                channel.close();
            } catch (IOException e) {
                throw NodeFolder.unusable(e);
            }
        }
    }
}
