package io.drainer.engine.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.model.disk.PrivateFiles;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's own files in data-dir, which it may share with other nodes and with other processes of its own node-id.
 *
 * <pre>
 * nodes/NODE/backend        that the node has run, and on which checkpoint backend
 * nodes/NODE/progress       how far it had applied and received, see {@link ProgressNote}
 * nodes/NODE/owner-EPOCH    locked by that epoch's process for as long as it lives
 * relay/NODE/epoch-EPOCH/   the relay log; a successor renames it, so a frozen predecessor can no longer reach it
 * </pre>
 */
public final class NodeFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeFolder.class);
    private static final Pattern RELAY_NAME = Pattern.compile("epoch-([0-9]{1,18})");
    private static final Pattern OWNER_NAME = Pattern.compile("owner-([0-9]{1,18})");

    private record OwnerLock(long epoch, FileChannel channel) {}

    private final Path own;
    private final Path relays;
    private @Nullable OwnerLock ownerLock;
    /** See {@link #noteRelays}. */
    private long knownRelay;

    public NodeFolder(Path dataDirectory, NodeId node) {
        this.own = dataDirectory.resolve("nodes").resolve(node.fileName());
        this.relays = dataDirectory.resolve("relay").resolve(node.fileName());
    }

    private interface FileWork<T> {
        T run() throws IOException;
    }

    @CanIgnoreReturnValue
    private <T> T withFiles(FileWork<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "data-dir cannot be used: " + e,
                    "make it a folder with free space that this user can write",
                    e);
        }
    }

    Path backendFile() {
        return own.resolve("backend");
    }

    public boolean showsAnEarlierRun() {
        return lastBackend().isPresent();
    }

    /** The backend that the node last ran on, if it has run here. */
    Optional<String> lastBackend() {
        return withFiles(() -> Files.exists(backendFile())
                ? Optional.of(Files.readString(backendFile()).strip())
                : Optional.empty());
    }

    void recordBackend(String backend) {
        if (!lastBackend().equals(Optional.of(backend))) {
            withFiles(() -> replace(backendFile(), backend + "\n", true));
        }
    }

    /** Empty text if there is no note. */
    String readProgress() throws IOException {
        Path file = own.resolve("progress");
        return Files.exists(file) ? Files.readString(file) : "";
    }

    void writeProgress(String text) throws IOException {
        replace(own.resolve("progress"), text, false);
    }

    void deleteProgress() {
        withFiles(() -> Files.deleteIfExists(own.resolve("progress")));
    }

    @CanIgnoreReturnValue
    private Path replace(Path file, String text, boolean durable) throws IOException {
        createOwn();
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try (FileChannel channel = PrivateFiles.open(
                draft, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(channel).write(text.getBytes(UTF_8));
            if (durable) {
                channel.force(true);
            }
        }
        return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private void createOwn() throws IOException {
        PrivateFiles.restrict(Files.createDirectories(own));
    }

    /** Locks a file for the life of this process, so that a successor on this machine need not wait for our lease. */
    void markOwner(Lease lease, String owner) {
        close();
        try {
            createOwn();
            for (Path file : byEpoch(own, OWNER_NAME).values()) {
                Files.deleteIfExists(file);
            }
            FileChannel channel = PrivateFiles.open(
                    ownerFile(lease.epoch()),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE);
            ownerLock = new OwnerLock(lease.epoch(), channel);
            if (channel.tryLock() != null) {
                channel.write(ByteBuffer.wrap(signature(owner)));
            }
        } catch (IOException e) {
            // A full disk must not keep the relay log from being applied. A successor waits for the lease instead.
            LOG.debug("Could not lock the owner file", e);
        }
    }

    /**
     * The relay folder, for a process that cannot start. It gets it only if it holds the last owner's lock, which it
     * takes if that is free and keeps until {@link #close}. So no other process in this data-dir writes there.
     */
    Optional<Path> lockRelay() {
        try {
            if (ownerLock == null) {
                noteRelays();
                ownerLock = lockLastOwner();
            }
            return Optional.ofNullable(ownerLock).map(lock -> relayUpTo(Math.max(lock.epoch(), knownRelay)));
        } catch (IOException | DrainerException e) {
            LOG.debug("Could not lock the relay log", e);
            return Optional.empty();
        }
    }

    private @Nullable OwnerLock lockLastOwner() throws IOException {
        Map.Entry<Long, Path> last = byEpoch(own, OWNER_NAME).lastEntry();
        if (last == null) {
            return null;
        }
        FileChannel channel = FileChannel.open(last.getValue(), StandardOpenOption.READ, StandardOpenOption.WRITE);
        OwnerLock lock = null;
        try {
            // A successor deletes the file before it touches the relay log.
            if (tryLock(channel) && Files.exists(last.getValue())) {
                lock = new OwnerLock(last.getKey(), channel);
            }
            return lock;
        } finally {
            if (lock == null) {
                channel.close();
            }
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    /** Whether that owner ran in this very folder and has ended. False proves nothing. */
    public boolean provesDead(NodeRecord record) {
        try {
            if (ownerLock != null && ownerLock.epoch() == record.epoch()) {
                // Closing a second channel to the file would free our lock on it.
                return isSigned(ownerLock.channel(), record.owner());
            }
            try (FileChannel channel =
                    FileChannel.open(ownerFile(record.epoch()), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                return tryLock(channel) && isSigned(channel, record.owner());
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

    private Path ownerFile(long epoch) {
        return own.resolve("owner-" + epoch);
    }

    /** With the folder's identity, because the copy of a live owner's file is not locked. */
    private byte[] signature(String owner) throws IOException {
        Object identity = Files.readAttributes(own, BasicFileAttributes.class).fileKey();
        return (owner + "\n" + own.toRealPath() + "\n" + identity + "\n").getBytes(UTF_8);
    }

    /** The folder of the node's relay logs, for messages. */
    Path relays() {
        return relays;
    }

    /** It need not exist. */
    Path newestRelay() {
        return relayUpTo(Long.MAX_VALUE);
    }

    /**
     * To be called before the node-id is taken. A relay folder that exists by then is no successor's, even if its epoch
     * is above ours: the store has gone back in time, and its epochs with it.
     */
    void noteRelays() {
        try {
            knownRelay = requireNonNullElse(byEpoch(relays, RELAY_NAME).floorKey(Long.MAX_VALUE), 0L);
        } catch (IOException e) {
            LOG.debug("Could not list the relay folders, which the start will meet too", e);
        }
    }

    /** The newest relay folder that is not a later epoch's. It need not exist. */
    private Path relayUpTo(long epoch) {
        return withFiles(() -> {
            Map.Entry<Long, Path> newest = byEpoch(relays, RELAY_NAME).floorEntry(epoch);
            return newest == null ? relayOf(epoch) : newest.getValue();
        });
    }

    /** Takes over the newest relay folder that is no successor's, and deletes older ones. */
    Path adoptRelay(long epoch) {
        return withFiles(() -> {
            NavigableMap<Long, Path> folders = byEpoch(relays, RELAY_NAME).headMap(Math.max(epoch, knownRelay), true);
            Map.Entry<Long, Path> newest = folders.pollLastEntry();
            for (Path stale : folders.values()) {
                delete(stale);
            }
            if (newest != null && newest.getKey() != epoch) {
                Files.move(newest.getValue(), relayOf(epoch), StandardCopyOption.ATOMIC_MOVE);
            }
            knownRelay = epoch;
            return relayOf(epoch);
        });
    }

    private void deleteRelay() {
        withFiles(() -> delete(relays));
    }

    /** Forgets that the node ever ran here. */
    void deleteAll() {
        close();
        deleteRelay();
        withFiles(() -> delete(own));
    }

    private Path relayOf(long epoch) {
        return relays.resolve("epoch-" + epoch);
    }

    private static NavigableMap<Long, Path> byEpoch(Path folder, Pattern pattern) throws IOException {
        NavigableMap<Long, Path> found = new TreeMap<>();
        for (Path path : list(folder)) {
            Matcher name = pattern.matcher(path.getFileName().toString());
            if (name.matches()) {
                found.put(Long.valueOf(name.group(1)), path);
            }
        }
        return found;
    }

    private static List<Path> list(Path folder) throws IOException {
        return Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.of();
    }

    @CanIgnoreReturnValue
    private static Path delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return folder;
    }

    @Override
    public void close() {
        if (ownerLock != null) {
            FileChannel lock = ownerLock.channel();
            ownerLock = null;
            withFiles(() -> {
                lock.close();
                return own;
            });
        }
    }
}
