package io.drainer.checkpoint.file;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredParts;
import io.drainer.checkpoint.backend.StoredReport;
import io.drainer.checkpoint.file.Documents.CheckpointFile;
import io.drainer.checkpoint.file.Documents.ClaimsFile;
import io.drainer.checkpoint.file.Documents.FiguresFile;
import io.drainer.checkpoint.file.Documents.LeaseFile;
import io.drainer.checkpoint.file.Documents.PartsFile;
import io.drainer.checkpoint.file.Documents.Saved;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A node's files, under the name that they have during one epoch. Once the epoch has ended, nothing is at that path
 * and every method throws {@link NoSuchFileException}.
 */
record EpochFolder(Path path, long epoch, boolean removed) {
    private static final Pattern NAME = Pattern.compile("(epoch|removed)-([1-9][0-9]{0,17})");
    private static final String CHECKPOINT = "checkpoint.json";
    private static final String PARTS = "parts-%s.json";
    private static final String CLAIMS = "claims.json";
    private static final String LEASE = "lease.json";
    private static final String FIGURES = "figures.json";
    private static final String DRAFT = "draft-";
    private static final String WANTED = "wanted-";

    static EpochFolder of(Path nodeFolder, long epoch) {
        return new EpochFolder(nodeFolder.resolve("epoch-" + epoch), epoch, false);
    }

    static Optional<EpochFolder> parse(Path path) {
        Matcher name = NAME.matcher(path.getFileName().toString());
        return name.matches()
                ? Optional.of(new EpochFolder(
                        path, Long.parseLong(name.group(2)), name.group(1).equals("removed")))
                : Optional.empty();
    }

    boolean hasEnded() {
        return Files.notExists(path);
    }

    /** Leaves a tombstone, whose name keeps the epoch and whose files no longer count. */
    void remove() throws IOException {
        Disk.renameDurably(path, path.resolveSibling("removed-" + epoch));
    }

    /** Writes the files of a node that has no checkpoint and no claims. */
    void clear(NodeId node) throws IOException {
        save(node, null);
        deletePartsBut("");
        saveClaims(node, Set.of());
    }

    /** Begins the next epoch. Of several callers, the file system lets one rename. */
    EpochFolder advance(NodeId node, String owner) throws IOException {
        if (removed) {
            clear(node);
        } else if (Files.exists(path.resolve(CHECKPOINT))) {
            // A later release's node must not be taken over. A damaged one may be, or it could never be removed.
            Documents.requireKnownFormat(path.resolve(CHECKPOINT));
        }
        EpochFolder next = of(requireNonNull(path.getParent()), epoch + 1);
        // Drafted first, so that the folder is recently modified while it still holds the old lease.
        Path lease = draft(next.lease(node, owner, Report.of(NodeState.RUNNING)), true);
        Disk.renameDurably(path, next.path);
        Path ownDraft = next.path.resolve(lease.getFileName());
        // The kernel may have resolved the old path for a rename that it has yet to do. Without its source, that fails.
        for (Path leftover : Disk.list(next.path, "{" + DRAFT + "," + WANTED + "}*")) {
            if (!leftover.equals(ownDraft)) {
                Files.deleteIfExists(leftover);
            }
        }
        Disk.renameDurably(ownDraft, next.path.resolve(LEASE));
        return next;
    }

    Optional<Revision> revision(NodeId node) throws IOException {
        while (true) {
            Optional<Checkpoint> head = head(node);
            Optional<String> key = head.flatMap(StoredParts::key);
            try {
                Map<String, Checkpoint.Part> large = key.isEmpty()
                        ? Map.of()
                        : Documents.read(partsFile(key.get()), PartsFile.class).parts();
                return head.map(found -> StoredParts.whole(found, large));
            } catch (NoSuchFileException e) {
                // The owner may have saved other large parts meanwhile, and deleted these.
                if (head(node).flatMap(StoredParts::key).equals(key)) {
                    throw e;
                }
            }
        }
    }

    /** The checkpoint {@linkplain StoredParts without its large parts}. */
    Optional<Checkpoint> head(NodeId node) throws IOException {
        Path file = path.resolve(CHECKPOINT);
        CheckpointFile content = Documents.read(file, CheckpointFile.class);
        if (!node.value().equals(content.nodeId())) {
            throw Backends.damaged(file.toString(), "it belongs to node " + content.nodeId(), null);
        }
        Saved saved = content.checkpoint();
        if (saved == null) {
            return Optional.empty();
        }
        try {
            Checkpoint head = new Checkpoint(saved.upstreamId(), Position.parse(saved.position()), saved.parts());
            // A damaged number is found here, where its file can be named.
            var unused = StoredParts.number(head);
            return Optional.of(head);
        } catch (IllegalArgumentException e) {
            throw Backends.damaged(file.toString(), String.valueOf(e.getMessage()), e);
        }
    }

    void save(NodeId node, @Nullable Checkpoint checkpoint) throws IOException {
        Saved saved = checkpoint == null ? null : Saved.of(checkpoint);
        Disk.renameDurably(draft(new CheckpointFile(node.value(), saved), true), path.resolve(CHECKPOINT));
    }

    /**
     * Large parts that have changed go into a new file, named after the revision. It counts only once the checkpoint's own
     * file names it, so a crash between the two leaves the old revision whole.
     *
     * @param head that of {@code from}, as it is stored
     */
    void revise(NodeId node, Checkpoint head, Revision from, Revision next) throws IOException {
        Map<String, Checkpoint.Part> large = StoredParts.large(next);
        if (large.equals(StoredParts.large(from))) {
            save(node, StoredParts.head(next, StoredParts.key(head).orElse("")));
            return;
        }
        String key = Long.toString(next.number());
        if (!large.isEmpty()) {
            Disk.renameDurably(draft(new PartsFile(large), true), partsFile(key));
        }
        save(node, StoredParts.head(next, key));
        deletePartsBut(key);
    }

    /** If the epoch ends meanwhile, the save before this has still been done, and a later one deletes the files. */
    private void deletePartsBut(String key) throws IOException {
        try {
            for (Path file : Disk.list(path, PARTS.formatted("*"))) {
                if (!file.equals(partsFile(key))) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (NoSuchFileException ended) {
            // The folder has its next name.
        }
    }

    private Path partsFile(String key) {
        return path.resolve(PARTS.formatted(key));
    }

    Set<TableName> claims() throws IOException {
        return tablesIn(path.resolve(CLAIMS));
    }

    void saveClaims(NodeId node, Set<TableName> tables) throws IOException {
        commitClaims(draftClaims(node, tables));
    }

    /** Shows other nodes the claims that this one is about to commit. */
    Path announceClaims(NodeId node, Set<TableName> tables) throws IOException {
        Path wanted = path.resolve(WANTED + UUID.randomUUID());
        Disk.rename(draftClaims(node, tables), wanted);
        return wanted;
    }

    private Path draftClaims(NodeId node, Set<TableName> tables) throws IOException {
        return draft(new ClaimsFile(node.value(), ImmutableList.sortedCopyOf(tables)), true);
    }

    void commitClaims(Path file) throws IOException {
        Disk.renameDurably(file, path.resolve(CLAIMS));
    }

    /** Deletes the announcements that name any of the tables, after which they cannot be committed. */
    void cancelAnnouncements(Set<TableName> tables) throws IOException {
        for (Path wanted : Disk.list(path, WANTED + "*")) {
            if (mayName(wanted, tables)) {
                Files.deleteIfExists(wanted);
            }
        }
    }

    private static boolean mayName(Path wanted, Set<TableName> tables) throws IOException {
        try {
            return !Collections.disjoint(tablesIn(wanted), tables);
        } catch (NoSuchFileException | StoreException.Unusable e) {
            return true;
        }
    }

    private static Set<TableName> tablesIn(Path file) throws IOException {
        return ImmutableSet.copyOf(Documents.read(file, ClaimsFile.class).tables());
    }

    NodeRecord record(NodeId node) throws IOException {
        try {
            LeaseFile lease = Documents.read(path.resolve(LEASE), LeaseFile.class);
            if (lease.epoch() == epoch) {
                Instant renewedAt = Instant.ofEpochMilli(lease.renewedAtMillis());
                return new NodeRecord(node, epoch, lease.owner(), lease.report().toReport(), renewedAt, Instant.now());
            }
        } catch (NoSuchFileException | AccessDeniedException | StoreException.Unusable e) {
            // A power loss tore the lease, it holds another user's error, or the epoch's owner has yet to write it.
        }
        Instant touched = Files.getLastModifiedTime(path).toInstant();
        return new NodeRecord(node, epoch, Backends.UNKNOWN_OWNER, StoredReport.unreadable(), touched, Instant.now());
    }

    /** Not synced, so that a busy disk does not make the owner look dead. */
    void renew(NodeId node, String owner, Report report) throws IOException {
        LeaseFile lease = lease(node, owner, report);
        // An error can quote rows.
        Path draft = report.error() == null ? draft(lease, false) : draft(lease, false, Disk.ownerOnly(path));
        Disk.rename(draft, path.resolve(LEASE));
    }

    /** Not synced, as a renewal is not. */
    void publishFigures(Map<String, Long> figures) throws IOException {
        Disk.rename(draft(new FiguresFile(epoch, figures), false), path.resolve(FIGURES));
    }

    Map<String, Long> figures() throws IOException {
        try {
            // A takeover renames the folder, with the former owner's file in it.
            FiguresFile file = Documents.read(path.resolve(FIGURES), FiguresFile.class);
            return file.epoch() == epoch ? file.figures() : Map.of();
        } catch (NoSuchFileException | AccessDeniedException | StoreException.Unusable e) {
            return Map.of();
        }
    }

    private LeaseFile lease(NodeId node, String owner, Report report) {
        return new LeaseFile(node.value(), epoch, owner, System.currentTimeMillis(), StoredReport.of(report));
    }

    /** Whose files these are, by the first that tells. A folder's name cannot be turned back into every id. */
    NodeId node() throws IOException {
        Path nodeFolder = requireNonNull(path.getParent());
        for (String name : List.of(CLAIMS, CHECKPOINT, LEASE)) {
            Path file = path.resolve(name);
            Optional<String> id = Files.notExists(file) && !hasEnded() ? Optional.empty() : Documents.nodeId(file);
            if (id.isPresent() && isIdOf(nodeFolder, id.get())) {
                return new NodeId(id.get());
            }
        }
        throw new StoreException.Unusable(
                nodeFolder + " holds no file of a node of that name; restore it, or move it out of the store", null);
    }

    private static boolean isIdOf(Path nodeFolder, String id) {
        try {
            return nodeFolder.endsWith(new NodeId(id).fileName());
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private Path draft(Record document, boolean durable, FileAttribute<?>... rights) throws IOException {
        Path draft = path.resolve(DRAFT + UUID.randomUUID());
        try {
            Disk.create(draft, Documents.encode(document), durable, rights);
            return draft;
        } catch (IOException e) {
            // On a full disk, each retry would leave another.
            Files.deleteIfExists(draft);
            throw e;
        }
    }
}
