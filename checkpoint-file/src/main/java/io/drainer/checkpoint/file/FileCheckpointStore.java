package io.drainer.checkpoint.file;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The store in a folder. Processes share no lock, since a frozen holder would block its successor.
 *
 * <p>A node's files are in {@code nodes/<node>/epoch-<n>}. Taking the node over renames that folder, which is the
 * compare-and-set, and the fence too: the old owner's paths lead nowhere. A file changes only by a rename onto it.
 *
 * <p>To claim tables, a node announces them in a file, deletes the announcements of others that overlap, reads the
 * claims of others, and renames its announcement to be its claims. Of two rivals, the later to announce either deletes
 * the other's announcement before it is committed or sees it committed. Nobody waits for anybody, so what a dead or
 * frozen process has announced blocks nothing.
 */
final class FileCheckpointStore implements CheckpointStore {
    private static final int CLAIM_ATTEMPTS = 100;

    private interface Work<T> {
        T run() throws IOException;
    }

    private interface Write {
        void to(EpochFolder folder) throws IOException;
    }

    private final Path root;
    private final Path nodes;

    FileCheckpointStore(Path root) {
        this.root = root;
        this.nodes = root.resolve("nodes");
    }

    @Override
    public String location() {
        return root.toString();
    }

    @Override
    public Optional<Checkpoint> checkpoint(NodeId node) {
        return revision(node).map(Revision::checkpoint);
    }

    @Override
    public Optional<Revision> revision(NodeId node) {
        return call(() -> folderOf(node).visit(folder -> folder.revision(node))).flatMap(found -> found);
    }

    @Override
    public Optional<NodeRecord> node(NodeId node) {
        return call(() -> folderOf(node).visit(folder -> folder.record(node)));
    }

    @Override
    public List<NodeRecord> nodes() {
        return call(() -> {
            List<NodeRecord> records = new ArrayList<>();
            for (NodeFiles each : NodeFiles.listIn(nodes)) {
                each.visit(folder -> folder.record(folder.node())).ifPresent(records::add);
            }
            return ImmutableList.sortedCopyOf(Comparator.comparing(NodeRecord::node), records);
        });
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return call(() -> claimsIn(NodeFiles.listIn(nodes), Set.of()));
    }

    /** Reads each node's claims, after cancelling its announcements for any of the {@code contested} tables. */
    private static Map<TableName, NodeId> claimsIn(List<NodeFiles> folders, Set<TableName> contested)
            throws IOException {
        Map<TableName, NodeId> claims = new TreeMap<>();
        for (NodeFiles each : folders) {
            each.visit(folder -> {
                        if (!contested.isEmpty()) {
                            folder.cancelAnnouncements(contested);
                        }
                        NodeId holder = folder.node();
                        return Maps.toMap(folder.claims(), table -> holder);
                    })
                    .ifPresent(claims::putAll);
        }
        return claims;
    }

    @Override
    public Lease acquire(NodeId node, long seenEpoch, String owner) {
        return call(() -> {
            Optional<EpochFolder> current = folderOf(node).current();
            if (current.isPresent()) {
                return takeOver(current.get(), node, seenEpoch, owner);
            }
            if (seenEpoch != 0 || !folderOf(node).create(node, owner)) {
                throw new StoreException.Fenced(node, seenEpoch);
            }
            return new Lease(node, 1);
        });
    }

    private static Lease takeOver(EpochFolder folder, NodeId node, long seenEpoch, String owner) throws IOException {
        if (seenEpoch != (folder.removed() ? 0 : folder.epoch())) {
            throw new StoreException.Fenced(node, seenEpoch);
        }
        try {
            return new Lease(node, folder.advance(node, owner).epoch());
        } catch (NoSuchFileException e) {
            throw new StoreException.Fenced(node, seenEpoch);
        }
    }

    @Override
    public void renew(Lease lease, Report report) {
        write(
                lease,
                folder -> folder.renew(lease.node(), folder.record(lease.node()).owner(), report));
    }

    @Override
    public void publishFigures(Lease lease, Map<String, Long> figures) {
        write(lease, folder -> folder.publishFigures(figures));
    }

    @Override
    public Map<String, Long> figures(NodeId node, long epoch) {
        return call(EpochFolder.of(folderOf(node).path(), epoch)::figures);
    }

    @Override
    public void save(Lease lease, @Nullable Position from, Checkpoint next) {
        writeInTurn(lease, folder -> {
            if (!folder.head(lease.node()).map(Checkpoint::position).equals(Optional.ofNullable(from))) {
                throw new StoreException.Fenced(lease.node(), lease.epoch());
            }
            folder.save(lease.node(), next);
        });
    }

    @Override
    public Revision revise(Lease lease, Revision from, Checkpoint next) {
        writeInTurn(lease, folder -> {
            Checkpoint head = folder.head(lease.node())
                    .filter(stored -> StoredParts.number(stored) == from.number())
                    .filter(stored -> stored.position().equals(from.checkpoint().position()))
                    .orElseThrow(() -> new StoreException.Fenced(lease.node(), lease.epoch()));
            folder.revise(lease.node(), head, from, from.next(next));
        });
        return from.next(next);
    }

    @Override
    public void claim(Lease lease, Set<TableName> tables) {
        writeInTurn(lease, folder -> {
            Set<TableName> held = folder.claims();
            for (int attempt = 1;
                    !held.containsAll(tables) && !tryClaim(folder, lease.node(), held, tables);
                    attempt++) {
                if (attempt == CLAIM_ATTEMPTS) {
                    throw new IOException("other nodes keep asking for the same tables");
                }
                Backends.pauseAfterCollision(attempt);
            }
        });
    }

    /** False if a rival cancelled the announcement. */
    private boolean tryClaim(EpochFolder folder, NodeId node, Set<TableName> held, Set<TableName> tables)
            throws IOException {
        Path announcement = folder.announceClaims(node, Sets.union(held, tables));
        try {
            List<NodeFiles> others = new ArrayList<>(NodeFiles.listIn(nodes));
            others.remove(folderOf(node));
            Backends.requireUnclaimed(node, tables, claimsIn(others, tables));
            folder.commitClaims(announcement);
            return true;
        } catch (NoSuchFileException e) {
            // If it is the epoch that has gone, the next attempt finds out.
            return false;
        } finally {
            Files.deleteIfExists(announcement);
        }
    }

    @Override
    public void release(Lease lease, Set<TableName> tables) {
        writeInTurn(lease, folder -> folder.saveClaims(lease.node(), Sets.difference(folder.claims(), tables)));
    }

    @Override
    public void remove(Lease lease) {
        writeInTurn(lease, EpochFolder::remove);
    }

    /** A full or read-only file system shows only in a write. */
    @Override
    public void requireWritable() {
        if (Files.notExists(nodes)) {
            return;
        }
        Path probe = nodes.resolve(".probe-" + UUID.randomUUID());
        try {
            try {
                Disk.create(probe, new byte[1], false);
            } finally {
                Files.deleteIfExists(probe);
            }
        } catch (IOException e) {
            throw Disk.translate(root, e);
        }
    }

    @Override
    public void close() {
        // Nothing stays open between calls.
    }

    private NodeFiles folderOf(NodeId node) {
        return new NodeFiles(nodes.resolve(node.fileName()));
    }

    /** For writes that read what they replace. A renewal takes no turn, so that a slow sync does not hold it up. */
    private synchronized void writeInTurn(Lease lease, Write write) {
        write(lease, write);
    }

    private void write(Lease lease, Write write) {
        EpochFolder folder = EpochFolder.of(folderOf(lease.node()).path(), lease.epoch());
        try {
            write.to(folder);
        } catch (NoSuchFileException e) {
            throw folder.hasEnded() ? new StoreException.Fenced(lease.node(), lease.epoch()) : NodeFiles.missing(e);
        } catch (IOException e) {
            throw Disk.translate(root, e);
        }
    }

    private <T> T call(Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw Disk.translate(root, e);
        }
    }
}
