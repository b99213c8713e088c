package io.drainer.it.history.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A transaction on the fake downstream. It is as strict as MySQL: what is done twice, or out of order, fails. */
final class FakeConnection implements TableConnection {
    private final FakeDownstream server;
    private final NodeId node;
    private final int connection;
    /** Copies of the tables that the open transaction has written. */
    private final Map<TableName, Map<Integer, Long>> uncommitted = new HashMap<>();

    private @Nullable Runnable uncommittedSave;
    private FakeDownstream.@Nullable Mark uncommittedMark;
    private boolean inTransaction;
    private boolean closed;

    FakeConnection(FakeDownstream server, NodeId node, int connection) {
        this.server = server;
        this.node = node;
        this.connection = connection;
    }

    boolean locksCheckpoint() {
        return uncommittedSave != null && !closed && server.isAlive(connection);
    }

    private void requireOpen() {
        if (closed || !server.isAlive(connection)) {
            throw new OutageException("the connection is gone", null);
        }
    }

    @Override
    public boolean isTransactional(TableName table) {
        return true;
    }

    @Override
    public Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        assertThat(mode).as("how a downstream that can roll back is written").isEqualTo(WriteMode.EXACT);
        List<Entry.Rows> batch = List.copyOf(rows);
        return new Write() {
            @Override
            public OptionalInt changesDone() {
                return OptionalInt.empty();
            }

            @Override
            public void run() {
                requireOpen();
                inTransaction = true;
                for (Entry.Rows each : batch) {
                    each.changes().forEach(change -> write(each.table().name(), change));
                }
            }
        };
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return prepare(rows, mode, oneByOne);
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        return Set.of();
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {}

    @Override
    public void ping(@Nullable String stamp) {
        requireOpen();
    }

    @Override
    public TableLookup tables() {
        return TableLookup.EMPTY;
    }

    @Override
    public void forgetDefinitions() {}

    private void write(TableName table, RowChange change) {
        refuseUnless(server.tables.containsKey(table), ErrorCode.TABLE_MISMATCH, table);
        Map<Integer, Long> rows = uncommitted.computeIfAbsent(table, name -> new TreeMap<>(server.tables.get(name)));
        if (change instanceof RowChange.Insert insert) {
            refuseUnless(put(rows, insert.after()) == null, ErrorCode.ROW_DUPLICATE, change);
        } else {
            Long old = change instanceof RowChange.Update update
                    ? put(rows, update.after())
                    : rows.remove((int) number(((RowChange.Delete) change).before(), 0));
            refuseUnless(old != null, ErrorCode.ROW_MISSING, change);
        }
    }

    private static @Nullable Long put(Map<Integer, Long> rows, Row row) {
        return rows.put((int) number(row, 0), number(row, 1));
    }

    private static long number(Row row, int column) {
        return ((Value.Signed) row.get(column)).value();
    }

    private static void refuseUnless(boolean acceptable, ErrorCode code, Object subject) {
        if (!acceptable) {
            throw new DrainerException(code, "the fake downstream refuses " + subject, "none");
        }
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
                requireOpen();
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
        requireOpen();
        if (replaced != null && !replaced.equals(server.marks.get(node).stamp())) {
            throw new OutageException("the mark is another", null);
        }
        uncommittedMark = new FakeDownstream.Mark(stamp, next);
        if (!inTransaction) {
            commit();
        }
    }

    @Override
    public void commit() {
        requireOpen();
        inTransaction = false;
        if (uncommittedMark != null) {
            server.marks.put(node, uncommittedMark);
            uncommittedMark = null;
        }
        server.tables.putAll(uncommitted);
        uncommitted.clear();
        if (uncommittedSave != null) {
            uncommittedSave.run();
            uncommittedSave = null;
        }
    }

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        assertThat(uncommitted).as("what DDL would commit").isEmpty();
        List<String> words = Splitter.on(CharMatcher.anyOf(" ."))
                .splitToList(new String(statement.text().bytes(), UTF_8).replace("`", ""));
        return new CreateOrDrop(
                words.get(0).equals("CREATE"),
                words.get(1).equals("TABLE") ? Set.of(new TableName(words.get(2), words.get(3))) : Set.of());
    }

    /** A statement about a database has no tables. */
    private final class CreateOrDrop implements SchemaChange {
        private final boolean creates;
        private final Set<TableName> tables;

        CreateOrDrop(boolean creates, Set<TableName> tables) {
            this.creates = creates;
            this.tables = tables;
        }

        @Override
        public Set<TableName> written() {
            return tables;
        }

        @Override
        public Set<TableName> referenced() {
            return Set.of();
        }

        @Override
        public String evidence() {
            requireOpen();
            return String.valueOf(server.tables.keySet().containsAll(tables));
        }

        @Override
        public void run() {
            requireOpen();
            for (TableName table : tables) {
                refuseUnless(
                        creates
                                ? server.tables.putIfAbsent(table, Map.of()) == null
                                : server.tables.remove(table) != null,
                        ErrorCode.SERVER_REJECTED,
                        "the DDL on " + table);
            }
        }

        @Override
        public boolean hasRunSince(String evidence) {
            return !evidence.equals(evidence());
        }

        @Override
        public Optional<String> whyUnrepeatable() {
            return Optional.empty();
        }

        @Override
        public boolean wasTurnedAway() {
            return false;
        }

        @Override
        public Set<TableName> finish() {
            return creates ? Set.of() : tables;
        }

        @Override
        public Map<String, String> databaseDefaults() {
            return Map.of();
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
