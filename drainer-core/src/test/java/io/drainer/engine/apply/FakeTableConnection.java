package io.drainer.engine.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A transaction on a {@link FakeTableSink}. Rows are only ever inserted. */
final class FakeTableConnection implements TableConnection, TableLookup {
    private final FakeTableSink sink;
    private final List<Runnable> uncommitted = new ArrayList<>();
    /** The layouts that the guard has seen, as long as definitions are remembered. */
    private final Set<TableLayout> bound = new HashSet<>();

    private BiConsumer<TableLayout, TableDefinition> guard = (layout, table) -> {};
    private boolean inTransaction;

    FakeTableConnection(FakeTableSink sink) {
        this.sink = sink;
    }

    @Override
    public boolean isTransactional(TableName table) {
        return !sink.nonTransactional.contains(table);
    }

    @Override
    public Write prepare(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        for (Entry.Rows each : rows) {
            if (bound.add(each.table())) {
                guard.accept(each.table(), definitionOf(each.table().name()).orElseThrow());
            }
        }
        return new Inserts(List.copyOf(rows), mode, oneByOne);
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        return prepare(rows, mode, oneByOne);
    }

    private final class Inserts implements Write {
        private final List<Entry.Rows> rows;
        private final WriteMode mode;
        private final boolean oneByOne;
        private OptionalInt done = OptionalInt.empty();

        Inserts(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
            this.rows = rows;
            this.mode = mode;
            this.oneByOne = oneByOne;
        }

        @Override
        public void run() {
            inTransaction = true;
            int count = 0;
            for (Entry.Rows each : rows) {
                for (RowChange change : each.changes()) {
                    long row = ((Value.Signed) change.firstImage().get(0)).value();
                    if (sink.refusesRow.test(row) || (!oneByOne && count == sink.mostRowsInOneWrite)) {
                        done = OptionalInt.of(count);
                        throw new DrainerException(
                                ErrorCode.ROW_DUPLICATE, oneByOne ? "row " + row : "some row", "none");
                    }
                    sink.steps.take("row", () -> insert(each.table().name(), row));
                    count++;
                }
            }
            done = OptionalInt.of(count);
        }

        private void insert(TableName table, long row) {
            sink.modes.put(row, mode);
            List<Long> stored = sink.rows.get(table);
            if (mode != WriteMode.EXACT && stored.contains(row)) {
                return;
            }
            if (isTransactional(table)) {
                uncommitted.add(() -> stored.add(row));
            } else {
                stored.add(row);
            }
        }

        @Override
        public OptionalInt changesDone() {
            return done;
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
                // First, so that a store which refuses it keeps the rows out too.
                uncommitted.add(0, () -> store.revise(lease, from, next));
                return from.next(next);
            }
        };
    }

    @Override
    public void mark(@Nullable String replaced, String stamp, Checkpoint next) {
        Runnable write = () -> sink.mark = next;
        sink.steps.take("mark", inTransaction ? () -> uncommitted.add(write) : write);
    }

    @Override
    public boolean inTransaction() {
        return inTransaction;
    }

    @Override
    public void commit() {
        sink.steps.take("commit", () -> {
            uncommitted.forEach(Runnable::run);
            uncommitted.clear();
            inTransaction = false;
            sink.commits++;
        });
    }

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        assertThat(inTransaction).as("a transaction that DDL would commit").isFalse();
        forgetDefinitions();
        return new FakeSchemaChange(sink, statement);
    }

    @Override
    public Optional<TableDefinition> definitionOf(TableName table) {
        return Optional.ofNullable(sink.columns.get(table))
                .map(names -> new TableDefinition(
                        table,
                        "InnoDB",
                        Lists.transform(names, FakeTableConnection::column),
                        List.of(),
                        0,
                        sink.sequences.contains(table) ? TableKind.SEQUENCE : TableKind.BASE));
    }

    private static ColumnDefinition column(String name) {
        return new ColumnDefinition(
                name, "int", ColumnType.INT, false, 0, 0, null, null, true, false, false, false, false);
    }

    @Override
    public boolean exists(TableName table) {
        return sink.rows.containsKey(table);
    }

    @Override
    public boolean hasConstraint(TableName table, String name) {
        return false;
    }

    @Override
    public boolean hasIndex(TableName table, String name) {
        return false;
    }

    @Override
    public List<ForeignKey> foreignKeys() {
        return List.of();
    }

    @Override
    public TableLookup tables() {
        return this;
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        return Sets.intersection(sink.emptiedByRestart, among);
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> next) {
        guard = next;
    }

    @Override
    public void forgetDefinitions() {
        sink.timesDefinitionsWereForgotten++;
        bound.clear();
    }

    @Override
    public void ping(@Nullable String stamp) {}

    @Override
    public void close() {
        uncommitted.clear();
    }
}
