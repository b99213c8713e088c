package io.drainer.tidb.adopt;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for the Go drainer's checkpoint, and for whoever else is using it. Changes nothing. */
final class Search {
    private static final Logger LOG = LoggerFactory.getLogger(Search.class);
    private static final Duration POLL = Duration.ofMillis(200);

    record Found(OldLocation place, Savepoint value) {}

    private final OldCheckpoints old;
    private final MirroringStore store;
    private final Duration watch;

    /** What has been watched already, so that a start that is tried again after an outage does not wait again. */
    private volatile @Nullable String seenAtRest;

    Search(OldCheckpoints old, MirroringStore store, Duration watch) {
        this.old = old;
        this.store = store;
        this.watch = watch;
    }

    /** The places where the Go drainer would have looked, and on request the file that it read only for other outputs. */
    static List<OldLocation> places(GoDrainerSettings settings, String clusterId, boolean alsoFile) {
        List<OldLocation> places = new ArrayList<>();
        settings.tables().forEach(table -> places.add(new OldLocation.Row(table, clusterId)));
        if (alsoFile || places.isEmpty()) {
            places.add(new OldLocation.File(clusterId));
        }
        return places;
    }

    Optional<Found> first(List<OldLocation> places) {
        for (OldLocation place : places) {
            Optional<Found> found = read(place).map(value -> new Found(place, value));
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    private Optional<Savepoint> read(OldLocation place) {
        try {
            return old.read(place);
        } catch (DrainerException e) {
            // An account that keeps its checkpoints elsewhere has no rights on this table, even if there is none.
            if (e.code() == ErrorCode.ACCESS_DENIED
                    && !store.joinsTransactions()
                    && place instanceof OldLocation.Row row
                    && row.table().equals(new OldTable(true, OldTable.DEFAULT_NAME))) {
                LOG.warn("Not looking for a checkpoint of the Go drainer, because {}.", e.problem());
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Another node of this store that has adopted from the place. A savepoint file is known only by what it says. */
    Optional<NodeId> otherAdopter(NodeId self, Found found) {
        return store.nodes().stream()
                .map(NodeRecord::node)
                .filter(node -> !node.equals(self))
                .filter(node -> found.value().isKeptBy(node)
                        || (found.place() instanceof OldLocation.Row && keeps(node, found.place())))
                .findFirst();
    }

    private boolean keeps(NodeId node, OldLocation place) {
        try {
            return store.placeOf(node).equals(Optional.of(place));
        } catch (StoreException.Unusable damaged) {
            return false;
        }
    }

    /** The Go drainer holds no lock, so only time tells a running one from one that was killed. */
    void requireAtRest(Found found) {
        if (found.value().isConsistent() || found.value().text().equals(seenAtRest)) {
            return;
        }
        LOG.info("Watching {} for {} s, since it records no clean exit.", found.place(), watch.toSeconds());
        Stopwatch watched = Stopwatch.createStarted();
        do {
            Uninterruptibles.sleepUninterruptibly(POLL);
            if (!old.read(found.place())
                    .map(Savepoint::text)
                    .equals(Optional.of(found.value().text()))) {
                throw stillAdvancing(found.place());
            }
        } while (watched.elapsed().compareTo(watch) < 0);
        seenAtRest = found.value().text();
    }

    static DrainerException stillAdvancing(OldLocation place) {
        return new DrainerException(
                ErrorCode.NODE_IN_USE,
                "another process is still advancing " + place,
                "stop the Go drainer first; or, if it is another job's, name another schema under [syncer.to.checkpoint]");
    }
}
