package io.drainer.checkpoint.file;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.backend.Backends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The folder of one node, which holds exactly one {@link EpochFolder}. */
record NodeFiles(Path path) {
    private static final int LISTING_ATTEMPTS = 5;
    private static final String UNFINISHED = ".new-";

    interface Visit<T> {
        T apply(EpochFolder folder) throws IOException;
    }

    static List<NodeFiles> listIn(Path nodes) throws IOException {
        try {
            return Disk.list(nodes, "[!.]*").stream()
                    .filter(path -> !Files.isRegularFile(path))
                    .map(NodeFiles::new)
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Empty if the node was never acquired. */
    Optional<EpochFolder> current() throws IOException {
        for (int attempt = 1; ; attempt++) {
            List<EpochFolder> found;
            try {
                found = Disk.list(path, "*").stream()
                        .flatMap(entry -> EpochFolder.parse(entry).stream())
                        .toList();
            } catch (NoSuchFileException e) {
                return Optional.empty();
            }
            if (found.size() == 1) {
                return Optional.of(found.get(0));
            }
            // A listing made during a rename may show both names, or neither.
            if (attempt == LISTING_ATTEMPTS) {
                throw new StoreException.Unusable(
                        "%s holds %d epoch folders and must hold one; restore it, or delete it if the node is to start anew"
                                .formatted(path, found.size()),
                        null);
            }
            Backends.pauseAfterCollision(attempt);
        }
    }

    /** Visits the node's files, again if they move meanwhile. Empty if the node does not exist or was removed. */
    <T> Optional<T> visit(Visit<T> visit) throws IOException {
        while (true) {
            Optional<EpochFolder> current = current().filter(folder -> !folder.removed());
            if (current.isEmpty()) {
                return Optional.empty();
            }
            try {
                return Optional.of(visit.apply(current.get()));
            } catch (NoSuchFileException e) {
                if (!current.get().hasEnded()) {
                    throw missing(e);
                }
            }
        }
    }

    static StoreException missing(NoSuchFileException failure) {
        return Backends.damaged(String.valueOf(failure.getFile()), "the file is missing", failure);
    }

    /** Puts a complete first epoch in place. False if another process was faster. */
    boolean create(NodeId node, String owner) throws IOException {
        Path unfinished = path.resolveSibling(UNFINISHED + UUID.randomUUID());
        EpochFolder first = EpochFolder.of(unfinished, 1);
        try {
            Disk.createFolders(first.path());
            first.renew(node, owner, Report.of(NodeState.RUNNING));
            first.clear(node);
            return moveIntoPlace(unfinished);
        } finally {
            if (Files.exists(unfinished)) {
                MoreFiles.deleteRecursively(unfinished, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    private boolean moveIntoPlace(Path unfinished) throws IOException {
        try {
            Disk.renameDurably(unfinished, path);
            return true;
        } catch (IOException e) {
            // "Directory not empty" has no exception of its own.
            if (Files.exists(unfinished) && Files.isDirectory(path)) {
                return false;
            }
            throw e;
        }
    }
}
