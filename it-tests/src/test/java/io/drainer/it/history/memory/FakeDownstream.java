package io.drainer.it.history.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.Baton;
import io.drainer.it.history.HistoryDownstream;
import io.drainer.it.history.Tally;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Lanes;
import io.drainer.spi.TableSink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tables and a checkpoint store in memory. A node has one first connection at a time, and one in each slot of a copy or of its
 * lanes, as the sink's contract asks.
 */
class FakeDownstream extends FakeLink implements HistoryDownstream {
    static final String DATABASE = "db";

    final Map<TableName, Map<Integer, Long>> tables = new HashMap<>();

    record Mark(String stamp, Checkpoint checkpoint) {}

    final Map<NodeId, Mark> marks = new HashMap<>();
    final CheckpointStore stored = new InMemoryCheckpointStore(InstantSource.fixed(Instant.EPOCH));
    final FakeLocks locks;
    private final Map<NodeId, FakeConnection> connections = new HashMap<>();
    private final Table<NodeId, Integer, FakeConnection> slots = HashBasedTable.create();
    private final Table<NodeId, Integer, FakeLane> lanes = HashBasedTable.create();
    private final CheckpointStore reached;
    private final int spareConnections;
    private final Tally tally;

    /** {@code spareConnections} is how many further lanes all nodes together can open. */
    FakeDownstream(boolean joined, int spareConnections, Tally tally) {
        this.reached = joined ? behindOurLink() : stored;
        this.spareConnections = spareConnections;
        this.tally = tally;
        this.locks = new FakeLocks(tally);
    }

    /** In these tables the column {@code n} has a unique key, which brings locks on gaps with it. */
    static boolean hasUniqueKey(TableName table) {
        return table.table().hashCode() % 2 == 0;
    }

    /** A store in the downstream shares its outages, and its rows are locked by open transactions. */
    private CheckpointStore behindOurLink() {
        return (CheckpointStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {CheckpointStore.class}, (proxy, method, arguments) -> {
                    boolean locked = switch (method.getName()) {
                        case "acquire" -> isLocked((NodeId) arguments[0]);
                        case "save", "revise" -> isLocked(((Lease) arguments[0]).node());
                        default -> false;
                    };
                    if (method.getName().equals("joinsTransactions")) {
                        return true;
                    }
                    if (locked || !isReachable()) {
                        throw new StoreException.Unavailable(locked ? "lock wait timeout" : "connection refused", null);
                    }
                    try {
                        return method.invoke(stored, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private boolean isLocked(NodeId node) {
        return locks.isHeld(new FakeLocks.OnCheckpoint(node));
    }

    @Override
    public String database() {
        return DATABASE;
    }

    @Override
    public TableSink newSink(Baton baton) {
        return new FakeSink(this, baton);
    }

    @Override
    public boolean blocksForReal() {
        return false;
    }

    @Override
    public CheckpointStore store() {
        return reached;
    }

    @Override
    public CheckpointStore observedStore() {
        return stored;
    }

    @Override
    public Map<TableName, Map<Integer, Long>> tables() {
        return Map.copyOf(tables);
    }

    /** Ends every other connection of the node. */
    FakeConnection connect(FakeConnection connection) {
        NodeId node = connection.node;
        Optional.ofNullable(connections.put(node, connection)).ifPresent(FakeLane::close);
        slots.row(node).values().forEach(FakeLane::close);
        endLanesBefore(connection);
        return connection;
    }

    void endLanesBefore(FakeConnection successor) {
        for (FakeLane lane : lanes.row(successor.node).values()) {
            tally.countIf(
                    lane.isWriting() && lane.baton != successor.baton, Tally.Event.BUSY_LANE_ENDED_BY_A_SUCCESSOR);
            lane.close();
        }
    }

    FakeConnection connectForCopy(FakeConnection connection, int slot) {
        Optional.ofNullable(slots.put(connection.node, slot, connection)).ifPresent(FakeLane::close);
        return connection;
    }

    Lanes lanesOf(FakeConnection first) {
        return new FakeLanes(first);
    }

    FakeLane openLane(FakeConnection first, int slot) {
        first.requireOpen();
        if (lanes.values().stream().filter(FakeLane::isOpen).count() >= spareConnections) {
            tally.count(Tally.Event.LANE_REFUSED_FOR_LACK_OF_CONNECTIONS);
            throw new OutageException("too many connections", null);
        }
        FakeLane holder = lanes.get(first.node, slot);
        if (holder != null && holder.isOpen()) {
            assertThat(holder.baton)
                    .as("the process whose open lane is opened again")
                    .isNotSameAs(first.baton);
            throw new OutageException("the slot is taken", null);
        }
        FakeLane lane = new FakeLane(this, first.node, first.baton);
        lanes.put(first.node, slot, lane);
        return lane;
    }

    /** Those that apply the stream. */
    List<FakeLane> connectionsOf(NodeId node) {
        return Stream.concat(Stream.ofNullable(connections.get(node)), lanes.row(node).values().stream())
                .toList();
    }
}
