package io.drainer.it.history.memory;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.HistoryDownstream;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.LogChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.copy.TargetCatalog;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Tables and a checkpoint store in memory. A node has one connection at a time, and one in each slot of a copy, as the sink's contract asks. */
final class FakeDownstream extends FakeLink implements HistoryDownstream, TableSink {
    static final String DATABASE = "db";

    final Map<TableName, Map<Integer, Long>> tables = new HashMap<>();

    record Mark(String stamp, Checkpoint checkpoint) {}

    final Map<NodeId, Mark> marks = new HashMap<>();
    final CheckpointStore stored = new InMemoryCheckpointStore(InstantSource.fixed(Instant.EPOCH));
    private final Map<NodeId, FakeConnection> connections = new HashMap<>();
    private final Table<NodeId, Integer, FakeConnection> slots = HashBasedTable.create();
    private final CheckpointStore reached;

    FakeDownstream(boolean joined) {
        this.reached = joined ? behindOurLink() : stored;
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
        return connections.containsKey(node) && connections.get(node).locksCheckpoint();
    }

    @Override
    public String database() {
        return DATABASE;
    }

    @Override
    public TableSink newSink() {
        return this;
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

    @Override
    public String location() {
        return "the fake downstream";
    }

    @Override
    public TableName claimName(TableName table) {
        return table;
    }

    @Override
    public Optional<Checkpoint> lastMark(NodeId node) {
        dial();
        return Optional.ofNullable(marks.get(node)).map(Mark::checkpoint);
    }

    @Override
    public TableConnection connect(NodeId node) {
        FakeConnection connection = new FakeConnection(this, node, dial());
        Optional.ofNullable(connections.put(node, connection)).ifPresent(FakeConnection::close);
        slots.row(node).values().forEach(FakeConnection::close);
        return connection;
    }

    @Override
    public TableConnection connectForCopy(NodeId node, int slot) {
        FakeConnection connection = new FakeConnection(this, node, dial());
        Optional.ofNullable(slots.put(node, slot, connection)).ifPresent(FakeConnection::close);
        return connection;
    }

    @Override
    public TargetCatalog catalog() {
        return new FakeTargetCatalog(this);
    }

    @Override
    public void eraseMark(NodeId node) {
        dial();
        marks.remove(node);
    }

    @Override
    public DownstreamChecks checks() {
        return new LogChecks(RowFormat.FOR_TABLES, () -> Verdict.pass("it is in memory"));
    }
}
