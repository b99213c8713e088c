package io.drainer.engine.copy;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableLookup;
import io.drainer.spi.WriteMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;

/** A transaction on {@link FakeTargets}. It fails the test where a copy calls what is the applier's business. */
final class FakeTargetConnection implements TableConnection {
    private final FakeTargets server;
    private final List<Runnable> uncommitted = new ArrayList<>();

    FakeTargetConnection(FakeTargets server) {
        this.server = server;
    }

    private static AssertionError notForACopy() {
        return new AssertionError("a copy has no need of this");
    }

    @Override
    public boolean isTransactional(TableName table) {
        return server.table(table).orElseThrow().transactional();
    }

    @Override
    public Write prepare(List<Entry.Rows> batch, WriteMode mode, boolean oneByOne) {
        return new Write() {
            @Override
            public void run() {
                batch.forEach(rows ->
                        rows.changes().forEach(change -> insert(rows.table().name(), change.after(), oneByOne)));
            }

            @Override
            public OptionalInt changesDone() {
                throw notForACopy();
            }
        };
    }

    private void insert(TableName table, Row row, boolean alone) {
        long value = ((Value.Signed) row.get(0)).value();
        if (server.onlyAlone.contains(value) && !alone) {
            throw FakeTargets.refusal("a row was refused");
        }
        uncommitted.add(() -> server.tables.get(table).rows(value));
    }

    @Override
    public void commit() {
        uncommitted.forEach(Runnable::run);
        uncommitted.clear();
    }

    @Override
    public boolean inTransaction() {
        return !uncommitted.isEmpty();
    }

    @Override
    public void mark(String replaced, String stamp, Checkpoint next) {}

    @Override
    public SchemaChange plan(Entry.Sql statement, SchemaChange.Context context) {
        return new Statement(server, statement);
    }

    @Override
    public void close() {
        uncommitted.clear();
    }

    @Override
    public Write prepareNextSlice(List<Entry.Rows> rows, WriteMode mode, boolean oneByOne) {
        throw notForACopy();
    }

    @Override
    public Set<TableName> emptiedSince(Instant time, Set<TableName> among) {
        throw notForACopy();
    }

    @Override
    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {
        throw notForACopy();
    }

    @Override
    public TableLookup tables() {
        throw notForACopy();
    }

    @Override
    public void forgetDefinitions() {
        throw notForACopy();
    }

    @Override
    public CheckpointWriter join(CheckpointStore store) {
        throw notForACopy();
    }

    @Override
    public void ping(String stamp) {
        throw notForACopy();
    }

    private record Statement(FakeTargets server, Entry.Sql sql) implements SchemaChange {
        @Override
        public void run() {
            server.execute(sql);
        }

        @Override
        public Set<TableName> written() {
            return Set.of();
        }

        @Override
        public Set<TableName> finish() {
            return Set.of();
        }

        @Override
        public Map<String, String> databaseDefaults() {
            return Map.of();
        }

        @Override
        public Set<TableName> referenced() {
            throw notForACopy();
        }

        @Override
        public String evidence() {
            throw notForACopy();
        }

        @Override
        public boolean hasRunSince(String evidence) {
            throw notForACopy();
        }

        @Override
        public Optional<String> whyUnrepeatable() {
            throw notForACopy();
        }

        @Override
        public boolean wasTurnedAway() {
            throw notForACopy();
        }
    }
}
