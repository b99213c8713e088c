package io.drainer.it.history.memory;

import static java.util.Objects.requireNonNullElse;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.Baton;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Lane;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A connection to the fake downstream, and its transaction, which reads committed rows.
 *
 * <p>It is stricter than MySQL: a change that does not find its row as the upstream did fails the test. As an error it would
 * only make the applier fall back to one lane, and succeed there.
 */
class FakeLane implements Lane {
    private static final int ROWS_PER_GAP = 3;

    final FakeDownstream server;
    final NodeId node;
    final Baton baton;
    private final int connection;

    /** What the open transaction has made of each row that it has written. */
    private final Map<TableName, Map<Integer, Optional<Long>>> uncommitted = new HashMap<>();

    private @Nullable Runnable uncommittedSave;
    private FakeDownstream.@Nullable Mark uncommittedMark;
    private int batchNumber;
    private boolean inTransaction;
    private boolean closed;

    FakeLane(FakeDownstream server, NodeId node, Baton baton) {
        this.server = server;
        this.node = node;
        this.baton = baton;
        this.connection = server.dial();
    }

    final boolean isOpen() {
        return !closed && server.isAlive(connection);
    }

    final boolean isWriting() {
        return inTransaction && isOpen();
    }

    final void requireOpen() {
        if (!isOpen()) {
            throw new OutageException("the connection is gone", null);
        }
    }

    /** The place of its batch among those that its session has put on lanes, or 0. */
    final int batchNumber() {
        return batchNumber;
    }

    final void begin(int batch) {
        requireOpen();
        inTransaction = true;
        batchNumber = batch;
    }

    /** Null stands for no row. */
    final void write(TableName table, @Nullable Row before, @Nullable Row after) {
        int id = idOf(requireNonNullElse(before, after));
        Long value = valueOf(after);
        requireRow(table, id, valueOf(before));
        if (FakeDownstream.hasUniqueKey(table)) {
            if (value != null && rowsOf(table).containsValue(value)) {
                throw new AssertionError(
                        "IN ORDER: row %d of %s takes %d from a row that still holds it".formatted(id, table, value));
            }
            server.locks.take(this, new FakeLocks.OnGap(table, id / ROWS_PER_GAP));
        }
        server.locks.take(this, new FakeLocks.OnRow(table, id));
        uncommitted.computeIfAbsent(table, first -> new HashMap<>()).put(id, Optional.ofNullable(value));
    }

    final void requireRow(TableName table, int id, @Nullable Long expected) {
        requireOpen();
        if (!server.tables.containsKey(table)) {
            throw new AssertionError("IN ORDER: a change finds no table " + table);
        }
        Long found = rowsOf(table).get(id);
        if (!Objects.equals(found, expected)) {
            throw new AssertionError("IN ORDER: a change finds %s in row %d of %s, and found %s upstream"
                    .formatted(found, id, table, expected));
        }
    }

    private Map<Integer, Long> rowsOf(TableName table) {
        Map<Integer, Long> rows = new TreeMap<>(server.tables.get(table));
        uncommitted
                .getOrDefault(table, Map.of())
                .forEach((id, value) -> rows.compute(id, (key, old) -> value.orElse(null)));
        return rows;
    }

    static int idOf(Row row) {
        return (int) ((Value.Signed) row.get(0)).value();
    }

    private static @Nullable Long valueOf(@Nullable Row row) {
        return row == null ? null : ((Value.Signed) row.get(1)).value();
    }

    @Override
    public CheckpointWriter join(CheckpointStore store) {
        return new CheckpointWriter() {
            @Override
            public void save(Lease lease, @Nullable Position from, Checkpoint next) {
                throw new AssertionError("a commit names the revision that it follows");
            }

            @Override
            public Revision revise(Lease lease, Revision from, Checkpoint next) {
                server.locks.take(FakeLane.this, new FakeLocks.OnCheckpoint(node));
                // The conditions are tested now, as an UPDATE would test them, but nothing shows before the commit.
                if (server.stored.node(lease.node()).orElseThrow().epoch() != lease.epoch()
                        || !server.stored.revision(lease.node()).orElseThrow().equals(from)) {
                    throw new StoreException.Fenced(lease.node(), lease.epoch());
                }
                uncommittedSave = () -> server.stored.revise(lease, from, next);
                return from.next(next);
            }
        };
    }

    @Override
    public boolean inTransaction() {
        return inTransaction;
    }

    @Override
    public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
        server.locks.take(this, new FakeLocks.OnMark(node));
        if (replaced != null && !replaced.equals(server.marks.get(node).stamp())) {
            throw new OutageException("the mark is another", null);
        }
        uncommittedMark = new FakeDownstream.Mark(stamp, next);
        if (!inTransaction) {
            commit();
        }
    }

    @Override
    public void ping(@Nullable String stamp) {
        requireOpen();
    }

    @Override
    public void commit() {
        requireOpen();
        if (uncommittedMark != null) {
            server.marks.put(node, uncommittedMark);
        }
        uncommitted.keySet().forEach(table -> server.tables.put(table, rowsOf(table)));
        if (uncommittedSave != null) {
            uncommittedSave.run();
        }
        endTransaction();
    }

    @Override
    public void rollBack() {
        requireOpen();
        endTransaction();
    }

    private void endTransaction() {
        inTransaction = false;
        uncommitted.clear();
        uncommittedMark = null;
        uncommittedSave = null;
        server.locks.release(this);
    }

    @Override
    public void abort() {
        close();
    }

    @Override
    public void close() {
        closed = true;
    }
}
