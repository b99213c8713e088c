package io.drainer.it.history.memory;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.RowChange;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.Unreplicable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.TableReader;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The tables of the fake upstream. A snapshot is a copy of them at the end of its log. */
record FakeTableReader(FakeUpstream server) implements TableReader {
    private static final int BATCH_ROWS = 2;

    @Override
    public boolean copiesAtFirstStart() {
        return true;
    }

    @Override
    public UpstreamCatalog catalog() {
        return new Reader();
    }

    @Override
    public Snapshots snapshots() {
        return new Reader();
    }

    @Override
    public VerifySession verifySession() {
        throw new AssertionError("no history compares");
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return List.of(FakeCatalog.sql("DROP TABLE " + name));
    }

    @Override
    public boolean lacksConnections(Throwable failure) {
        return false;
    }

    private final class Reader extends FakeCatalog implements UpstreamCatalog, Snapshots {
        Reader() {
            super(server, server.tables);
        }

        @Override
        public Snapshot begin(List<ListedTable> group, Progress node) {
            if (!read().keySet().containsAll(Lists.transform(group, ListedTable::name))) {
                throw new ContentionException("it was dropped");
            }
            return new Frozen(this, read(), position(node), incarnation());
        }

        @Override
        public void end() {
            read();
        }

        @Override
        public Position position(Progress node) {
            read();
            return server.head(node.position());
        }

        /** It never loses a transaction. */
        @Override
        public String incarnation() {
            return "the only one";
        }

        @Override
        public List<String> databases() {
            return List.of(FakeDownstream.DATABASE);
        }

        @Override
        public Verdict visibility(List<TableName> listed) {
            return Verdict.pass("nothing is hidden");
        }

        @Override
        public Database database(String name, boolean withPrograms) {
            return new Database(name, sql("CREATE DATABASE " + name), "binary", List.of());
        }

        @Override
        public Entry.Sql databaseLike(String name, String model) {
            throw new AssertionError("no history has routes");
        }

        @Override
        public Entry.Sql view(TableName name) {
            throw new AssertionError("no history has views");
        }

        @Override
        public boolean logsCascades() {
            return false;
        }

        @Override
        public Entry.Sql collating(String database, String collation) {
            throw new AssertionError("no history has routines");
        }

        @Override
        public Map<TableName, Unreplicable> unreplicable() {
            return Map.of();
        }

        @Override
        public boolean logsBareRows() {
            return false;
        }

        @Override
        public boolean logsColumnNames() {
            return true;
        }

        @Override
        public boolean isAwaited(List<TableName> tables) {
            return false;
        }

        @Override
        public void abort() {}
    }

    private record Frozen(
            Reader reader, Map<TableName, Map<Integer, Long>> tables, Position position, String incarnation)
            implements Snapshot {
        @Override
        public List<TableName> tableNames() {
            return reader.tableNames();
        }

        @Override
        public TableDefinition definition(TableName table) {
            return FakeCatalog.definitionOf(table);
        }

        @Override
        public TableDefinition comparable(TableName table) {
            return definition(table);
        }

        @Override
        public List<TableName> members(TableName table) {
            return List.of();
        }

        @Override
        public Entry.Sql printed(TableName table) {
            return FakeCatalog.creationOf(table);
        }

        @Override
        public Creation creation(TableName table, TableName target, TableName spelling, boolean implicitIndexes) {
            return new Creation(printed(table), List.of());
        }

        @Override
        public void scan(TableName table, TableDefinition target, Consumer<Entry.Rows> batches) {
            for (List<Map.Entry<Integer, Long>> batch :
                    Iterables.partition(tables.get(table).entrySet(), BATCH_ROWS)) {
                reader.read();
                batches.accept(FakeUpstream.rows(
                        table,
                        batch.stream()
                                .<RowChange>map(
                                        row -> new RowChange.Insert(FakeUpstream.row(row.getKey(), row.getValue())))
                                .toList()));
            }
        }
    }
}
