package io.drainer.checkpoint;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.backend.Backends;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The plainest store that meets the contract, on a clock of the caller's. Subclass it to add faults. */
public class InMemoryCheckpointStore implements CheckpointStore {
    private final InstantSource clock;
    private final Map<NodeId, Long> lastEpochs = new HashMap<>();
    private final Map<NodeId, NodeRecord> records = new TreeMap<>();
    private final Map<NodeId, Checkpoint> checkpoints = new HashMap<>();
    private final Map<NodeId, Long> revisions = new HashMap<>();
    private final Map<Lease, Map<String, Long>> figures = new HashMap<>();
    private final Map<TableName, NodeId> claims = new TreeMap<>();

    public InMemoryCheckpointStore(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    public String location() {
        return "memory";
    }

    @Override
    public synchronized Optional<Checkpoint> checkpoint(NodeId node) {
        return Optional.ofNullable(checkpoints.get(node));
    }

    @Override
    public synchronized Optional<NodeRecord> node(NodeId node) {
        return Optional.ofNullable(records.get(node)).map(this::readNow);
    }

    @Override
    public synchronized List<NodeRecord> nodes() {
        return records.values().stream().map(this::readNow).toList();
    }

    private NodeRecord readNow(NodeRecord stored) {
        return new NodeRecord(
                stored.node(), stored.epoch(), stored.owner(), stored.report(), stored.renewedAt(), clock.instant());
    }

    @Override
    public synchronized Map<TableName, NodeId> claims() {
        return ImmutableMap.copyOf(claims);
    }

    @Override
    public synchronized Lease acquire(NodeId node, long seenEpoch, String owner) {
        NodeRecord current = records.get(node);
        if (seenEpoch != (current == null ? 0 : current.epoch())) {
            throw new StoreException.Fenced(node, seenEpoch);
        }
        Lease lease = new Lease(node, lastEpochs.merge(node, 1L, Long::sum));
        publish(lease, owner, Report.of(NodeState.RUNNING));
        return lease;
    }

    @Override
    public synchronized void renew(Lease lease, Report report) {
        publish(lease, requireLease(lease).owner(), report);
    }

    @Override
    public synchronized void publishFigures(Lease lease, Map<String, Long> published) {
        requireLease(lease);
        figures.keySet().removeIf(earlier -> earlier.node().equals(lease.node()));
        figures.put(lease, ImmutableMap.copyOf(published));
    }

    @Override
    public synchronized Map<String, Long> figures(NodeId node, long epoch) {
        return figures.getOrDefault(new Lease(node, epoch), Map.of());
    }

    private void publish(Lease lease, String owner, Report report) {
        Instant now = clock.instant();
        records.put(lease.node(), new NodeRecord(lease.node(), lease.epoch(), owner, report, now, now));
    }

    @Override
    public synchronized void save(Lease lease, @Nullable Position from, Checkpoint next) {
        requireLease(lease);
        Checkpoint current = checkpoints.get(lease.node());
        if (!Objects.equals(from, current == null ? null : current.position())) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
        checkpoints.put(lease.node(), next);
        revisions.remove(lease.node());
    }

    @Override
    public synchronized Optional<Revision> revision(NodeId node) {
        return checkpoint(node).map(checkpoint -> new Revision(revisions.getOrDefault(node, 0L), checkpoint));
    }

    /** Goes through {@link #save}, so that it meets the faults that a subclass adds there. */
    @Override
    public synchronized Revision revise(Lease lease, Revision from, Checkpoint next) {
        if (from.number() != revisions.getOrDefault(lease.node(), 0L)) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
        save(lease, from.checkpoint().position(), next);
        revisions.put(lease.node(), from.number() + 1);
        return from.next(next);
    }

    @Override
    public synchronized void claim(Lease lease, Set<TableName> tables) {
        requireLease(lease);
        Backends.requireUnclaimed(lease.node(), tables, claims);
        tables.forEach(table -> claims.put(table, lease.node()));
    }

    @Override
    public synchronized void release(Lease lease, Set<TableName> tables) {
        requireLease(lease);
        tables.forEach(table -> claims.remove(table, lease.node()));
    }

    @Override
    public synchronized void remove(Lease lease) {
        requireLease(lease);
        records.remove(lease.node());
        checkpoints.remove(lease.node());
        claims.values().removeIf(lease.node()::equals);
    }

    @CanIgnoreReturnValue
    private NodeRecord requireLease(Lease lease) {
        NodeRecord current = records.get(lease.node());
        if (current == null || current.epoch() != lease.epoch()) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
        return current;
    }

    /** Keeps the content, so that one instance can stand for the store that many processes share. */
    @Override
    public void close() {}
}
