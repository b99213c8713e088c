package io.drainer.tidb.adopt;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.StoredParts;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.state.ResumeState;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store that copies each checkpoint of an adopting node to the Go drainer's place, for users' scripts and for a
 * return to the Go drainer. Where that place is, it remembers in a part of the checkpoint that only it sees.
 *
 * <p>The copy is never ahead of the data: it is written in the data transaction, or else after the checkpoint. It says
 * {@code consistent} only after a clean stop with nothing in doubt. A copy that someone else has written stops the
 * node, because a Go drainer is then applying the same changes.
 */
final class MirroringStore implements CheckpointStore {
    private static final Logger LOG = LoggerFactory.getLogger(MirroringStore.class);
    private static final String PART = "old-checkpoint";
    private static final int VERSION = 1;

    private final CheckpointStore store;
    private final OldCheckpoints old;
    private final Optional<TsMap> tsMap;

    /** What each node's part said when its checkpoint was last read or written. */
    private final Map<NodeId, Optional<OldLocation>> storedPlaces = new ConcurrentHashMap<>();
    /** What it is to say from the next save on, for the nodes whose lease this process holds. */
    private final Map<NodeId, Optional<OldLocation>> places = new ConcurrentHashMap<>();

    private final Map<NodeId, Savepoint> lastCopies = new ConcurrentHashMap<>();

    MirroringStore(CheckpointStore store, OldCheckpoints old, Optional<TsMap> tsMap) {
        this.tsMap = tsMap;
        this.store = store;
        this.old = old;
    }

    /** The place that a node keeps current, by its stored checkpoint. */
    Optional<OldLocation> placeOf(NodeId node) {
        return store.checkpoint(node).flatMap(MirroringStore::placeIn);
    }

    /** Changes that, from the next save on. */
    void assign(NodeId node, Optional<OldLocation> place) {
        places.put(node, place);
        lastCopies.remove(node);
    }

    private static Optional<OldLocation> placeIn(Checkpoint checkpoint) {
        return Optional.ofNullable(checkpoint.parts().get(PART))
                .filter(part -> part.version() == VERSION)
                .flatMap(part -> OldLocation.ofPart(part.value()));
    }

    @Override
    public Optional<Checkpoint> checkpoint(NodeId node) {
        return store.checkpoint(node).map(MirroringStore::withoutPart);
    }

    @Override
    public Optional<Revision> revision(NodeId node) {
        return store.revision(node).map(stored -> {
            storedPlaces.put(node, placeIn(stored.checkpoint()));
            return new Revision(stored.number(), withoutPart(stored.checkpoint()));
        });
    }

    @Override
    public void save(Lease lease, @Nullable Position from, Checkpoint next) {
        new Writer(store, null).save(lease, from, next);
    }

    @Override
    public Revision revise(Lease lease, Revision from, Checkpoint next) {
        return new Writer(store, null).revise(lease, from, next);
    }

    @Override
    public CheckpointWriter join(Connection downstream) {
        return new Writer(store.join(downstream), downstream);
    }

    /** Adds the part to each checkpoint, and makes the copy. */
    private final class Writer implements CheckpointWriter {
        private final CheckpointWriter writer;
        private final @Nullable Connection transaction;

        Writer(CheckpointWriter writer, @Nullable Connection transaction) {
            this.writer = writer;
            this.transaction = transaction;
        }

        @Override
        public void save(Lease lease, @Nullable Position from, Checkpoint next) {
            Optional<OldLocation> place = places.computeIfAbsent(lease.node(), MirroringStore.this::placeOf);
            writer.save(lease, from, withPart(next, place));
            saved(lease.node(), place, from, next);
        }

        @Override
        public Revision revise(Lease lease, Revision from, Checkpoint next) {
            Optional<OldLocation> before = storedPlaces.getOrDefault(lease.node(), Optional.empty());
            Optional<OldLocation> place = places.getOrDefault(lease.node(), before);
            Revision saved = writer.revise(
                    lease, new Revision(from.number(), withPart(from.checkpoint(), before)), withPart(next, place));
            saved(lease.node(), place, from.checkpoint().position(), next);
            return new Revision(saved.number(), next);
        }

        private void saved(NodeId node, Optional<OldLocation> place, @Nullable Position from, Checkpoint next) {
            storedPlaces.put(node, place);
            tsMap.ifPresent(map -> map.saved(from, next, transaction));
            place.ifPresent(at -> {
                if (transaction == null || old.canJoin(at)) {
                    copy(node, at, next, false, transaction);
                } else if (from != null) {
                    // A copy that cannot be rolled back with the rows may only say what was committed before them.
                    copy(node, at, new Checkpoint(next.upstreamId(), from, Map.of()), false, null);
                }
            });
        }
    }

    private static Checkpoint withPart(Checkpoint checkpoint, Optional<OldLocation> place) {
        return place.map(at -> StoredParts.with(checkpoint, Map.of(PART, new Checkpoint.Part(VERSION, at.toPart()))))
                .orElse(checkpoint);
    }

    /** A part that is damaged or newer stays in, so that the engine refuses it. */
    private static Checkpoint withoutPart(Checkpoint stored) {
        return placeIn(stored).isEmpty()
                ? stored
                : new Checkpoint(
                        stored.upstreamId(),
                        stored.position(),
                        Maps.filterKeys(stored.parts(), name -> !name.equals(PART)));
    }

    private void copy(
            NodeId node,
            OldLocation place,
            Checkpoint checkpoint,
            boolean consistent,
            @Nullable Connection transaction) {
        // After 'checkpoint set', only the next run shows which cluster the position belongs to.
        if (!checkpoint.upstreamId().equals(place.clusterId())
                || !(checkpoint.position() instanceof CommitTimestamp position)) {
            return;
        }
        // Users may delete the old checkpoint once they have no more use for it.
        Savepoint last = Optional.ofNullable(lastCopies.get(node))
                .or(() -> old.read(place))
                .orElse(null);
        if (last == null) {
            return;
        }
        TsMap.Pair pair = place instanceof OldLocation.TableRow
                ? tsMap.flatMap(TsMap::last).orElse(null)
                : null;
        Savepoint next =
                (pair == null ? last : last.withTsMap(pair.primary(), pair.secondary())).at(position, consistent);
        if (!old.keep(place, node, next, transaction) && old.read(place).isPresent()) {
            throw new DrainerException(
                    ErrorCode.NODE_IN_USE,
                    "another process has written %s, which node %s keeps current".formatted(place, node),
                    "stop the Go drainer, and go on from its position with 'drainer checkpoint adopt --cluster-id %s'"
                            .formatted(place.clusterId()));
        }
        lastCopies.put(node, next);
    }

    @Override
    public void renew(Lease lease, Report report) {
        if (report.state() == NodeState.STOPPED && lastCopies.containsKey(lease.node())) {
            // First, so that a process that has been replaced promises nothing.
            store.renew(lease, Report.of(NodeState.RUNNING));
            recordCleanStop(lease.node());
        }
        store.renew(lease, report);
    }

    private void recordCleanStop(NodeId node) {
        try {
            Checkpoint checkpoint = checkpoint(node).orElseThrow();
            tsMap.ifPresent(map -> map.saved(null, checkpoint, null));
            placeOf(node).ifPresent(place -> copy(node, place, checkpoint, ResumeState.isExact(checkpoint), null));
        } catch (OutageException | DrainerException e) {
            LOG.warn("The Go drainer's checkpoint was not marked as consistent: {}", e.getMessage());
        }
    }

    @Override
    public Lease acquire(NodeId node, long seenEpoch, String owner) {
        places.remove(node);
        lastCopies.remove(node);
        return store.acquire(node, seenEpoch, owner);
    }

    @Override
    public void publishFigures(Lease lease, Map<String, Long> figures) {
        store.publishFigures(lease, figures);
    }

    @Override
    public Map<String, Long> figures(NodeId node, long epoch) {
        return store.figures(node, epoch);
    }

    @Override
    public String location() {
        return store.location();
    }

    @Override
    public Optional<NodeRecord> node(NodeId node) {
        return store.node(node);
    }

    @Override
    public List<NodeRecord> nodes() {
        return store.nodes();
    }

    @Override
    public Map<TableName, NodeId> claims() {
        return store.claims();
    }

    @Override
    public void claim(Lease lease, Set<TableName> tables) {
        store.claim(lease, tables);
    }

    @Override
    public void release(Lease lease, Set<TableName> tables) {
        store.release(lease, tables);
    }

    @Override
    public void remove(Lease lease) {
        store.remove(lease);
    }

    @Override
    public void requireWritable() {
        store.requireWritable();
    }

    @Override
    public boolean joinsTransactions() {
        return store.joinsTransactions();
    }

    @Override
    public void close() {
        old.close();
        store.close();
    }
}
