package io.drainer.engine.node.folder;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.NavigableMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folders of a node's relay log. A successor renames the newest to its own epoch, where a frozen predecessor cannot reach it. */
public final class RelayFolders {
    private static final Logger LOG = LoggerFactory.getLogger(RelayFolders.class);

    private final EpochFiles folders;
    /** See {@link #noteExisting}. */
    private long knownEpoch;

    RelayFolders(Path parent) {
        this.folders = new EpochFiles(parent, "epoch-");
    }

    public Path parent() {
        return folders.folder();
    }

    /**
     * To be called before the node-id is taken. A folder that exists by then is no successor's, even if its epoch
     * is above ours: the store has gone back in time, and its epochs with it.
     */
    public void noteExisting() {
        try {
            knownEpoch = requireNonNullElse(folders.list().floorKey(Long.MAX_VALUE), 0L);
        } catch (IOException e) {
            LOG.debug("Could not list the relay folders, which the start will meet too", e);
        }
    }

    /** It need not exist. */
    public Path newest() {
        return newestFor(Long.MAX_VALUE);
    }

    /** The newest folder that belongs to no successor of this epoch. It need not exist. */
    Path newestFor(long epoch) {
        long limit = Math.max(epoch, knownEpoch);
        try {
            Map.Entry<Long, Path> newest = folders.list().floorEntry(limit);
            return newest == null ? folders.of(limit) : newest.getValue();
        } catch (IOException e) {
            throw NodeFolder.unusable(e);
        }
    }

    /** Renames {@linkplain #newestFor the newest folder} to this epoch, and deletes older ones. */
    public Path adopt(long epoch) {
        try {
            NavigableMap<Long, Path> earlier = folders.list().headMap(Math.max(epoch, knownEpoch), true);
            Map.Entry<Long, Path> newest = earlier.pollLastEntry();
            earlier.values().forEach(NodeFolder::delete);
            if (newest != null && newest.getKey() != epoch) {
                Files.move(newest.getValue(), folders.of(epoch), StandardCopyOption.ATOMIC_MOVE);
            }
            knownEpoch = epoch;
            return folders.of(epoch);
        } catch (IOException e) {
            throw NodeFolder.unusable(e);
        }
    }
}
