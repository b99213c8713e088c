package io.drainer.tidb.adopt;

import com.google.common.base.Joiner;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ListedTable;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for the Go drainer's checkpoint, and for whoever else is using it. Changes nothing. */
final class Search {
    private static final Logger LOG = LoggerFactory.getLogger(Search.class);
    private static final Duration POLL = Duration.ofMillis(200);

    /** A running Go drainer saves with each heartbeat of its Pumps, and those come at least every six seconds. */
    private static final long WATCH_MILLIS = 7000;

    record Found(OldLocation place, Savepoint value) {}

    private final GoDrainerSettings settings;
    private final OldCheckpoints old;
    private final MirroringStore store;

    /** What has been watched already, so that a start that is tried again after an outage does not wait again. */
    private volatile @Nullable String seenAtRest;

    Search(GoDrainerSettings settings, OldCheckpoints old, MirroringStore store) {
        this.settings = settings;
        this.old = old;
        this.store = store;
    }

    Optional<Found> first(List<OldLocation> places) {
        for (OldLocation place : places) {
            Optional<Savepoint> value = read(place);
            if (value.isPresent()) {
                return Optional.of(new Found(place, value.get()));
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
                    && place instanceof OldLocation.TableRow row
                    && row.table().equals(new OldTable(true, OldTable.DEFAULT_NAME))) {
                LOG.warn("Not looking for a checkpoint of the Go drainer, because {}.", e.problem());
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Guards a first start that found no old checkpoint: for tables with rows, one may merely have been missed. */
    void requireNoneMissed(
            NodeId node, Supplier<Set<TableName>> targets, List<OldLocation> searched, boolean startsNow) {
        if (settings.downstream().isEmpty() || !(startsNow || settings.typeWithoutHost())) {
            return;
        }
        Optional<TableName> filled = tableWithRows(settings.downstream().get(), targets.get());
        if (filled.isEmpty()) {
            return;
        }
        String facts =
                "node %s has no checkpoint, the Go drainer left none (looked for %s), and the downstream's %s has rows"
                        .formatted(node, Joiner.on(" and ").join(searched), filled.get());
        if (settings.typeWithoutHost()) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    facts
                            + "; [syncer.to.checkpoint] has a type and no host, which to the Go drainer meant 127.0.0.1:3306, not the downstream",
                    "add the host, port and user of the server that has the old checkpoint; or, if there is none, remove type and give initial-commit-ts");
        }
        throw new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                facts + ", so a start from now could leave a gap",
                "give the commit ts that the tables stand at as initial-commit-ts; or name the old checkpoint's host, schema and table under"
                        + " [syncer.to.checkpoint]");
    }

    private static Optional<TableName> tableWithRows(Endpoint downstream, Set<TableName> targets) {
        try (Session session = Session.open("downstream", downstream)) {
            Catalog catalog = new Catalog(session);
            // Views and sequences are listed too, and have no definition as a table.
            return catalog.listTables(false).stream()
                    .map(ListedTable::name)
                    .sorted()
                    .filter(table -> targets.contains(session.fold(table)))
                    .filter(table -> catalog.table(table).isPresent() && catalog.hasRows(table))
                    .findFirst();
        }
    }

    /** Another node of this store that has adopted from the place. A savepoint file is known only by what it says. */
    Optional<NodeId> otherAdopter(NodeId self, Found found) {
        return store.nodes().stream()
                .map(NodeRecord::node)
                .filter(node -> !node.equals(self))
                .filter(node -> found.value().isKeptBy(node)
                        || (found.place() instanceof OldLocation.TableRow && keeps(node, found.place())))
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
        // The property is for tests.
        Duration watch = Duration.ofMillis(Long.getLong("drainer.adopt.watch.millis", WATCH_MILLIS));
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
