package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.Unreplicable;
import io.drainer.spi.TableReader;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.spi.verify.VerifySession;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** An upstream whose position moves on with every snapshot: the first stands at 2. */
final class FakeReader extends FakeServer implements TableReader, UpstreamCatalog {
    static final String TOO_MANY = "too many connections";

    /** The tables of each snapshot that was begun. */
    final List<Set<TableName>> taken = new CopyOnWriteArrayList<>();

    final List<Program> programs = new ArrayList<>();
    /** What the next snapshots meet as they begin, scan and end: one for each. */
    final Deque<Runnable> atBegin = new ConcurrentLinkedDeque<>();

    final Deque<Runnable> atScan = new ConcurrentLinkedDeque<>();
    final Deque<Runnable> atEnd = new ConcurrentLinkedDeque<>();
    /** Set whenever a worker's connections are dropped. */
    volatile boolean dropped;

    int mostWorkers = Integer.MAX_VALUE;
    int workers;
    boolean logsColumnNames;
    boolean awaited;
    String incarnationOfSnapshots = "first";
    Verdict visibility = Verdict.pass("nothing is hidden");

    private static void meet(Deque<Runnable> events) {
        Optional.ofNullable(events.poll()).ifPresent(Runnable::run);
    }

    @Override
    public boolean copiesAtFirstStart() {
        return true;
    }

    @Override
    public UpstreamCatalog catalog() {
        return this;
    }

    @Override
    public List<Entry.Sql> removal(TableName name) {
        return List.of(sql("DROP TABLE " + name));
    }

    @Override
    public boolean lacksConnections(Throwable failure) {
        return TOO_MANY.equals(failure.getMessage());
    }

    @Override
    public Position position(Progress node) {
        return new CommitTimestamp(2 + taken.size());
    }

    @Override
    public String incarnation() {
        return "first";
    }

    @Override
    public List<String> databases() {
        return tables.keySet().stream().map(TableName::schema).distinct().toList();
    }

    @Override
    public Verdict visibility(List<TableName> listed) {
        return visibility;
    }

    @Override
    public Database database(String name, boolean withPrograms) {
        return new Database(name, sql("CREATE DATABASE " + name), "today", withPrograms ? programs : List.of());
    }

    @Override
    public Entry.Sql databaseLike(String name, String model) {
        return sql("CREATE DATABASE %s LIKE %s".formatted(name, model));
    }

    @Override
    public Entry.Sql view(TableName name) {
        return sql("CREATE VIEW %s AS SELECT * FROM %s"
                .formatted(name, tables.get(name).reads.get(0)));
    }

    @Override
    public boolean logsCascades() {
        return false;
    }

    @Override
    public Entry.Sql collating(String database, String collation) {
        return sql("ALTER DATABASE %s COLLATE %s".formatted(database, collation));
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
        return logsColumnNames;
    }

    @Override
    public boolean isAwaited(List<TableName> held) {
        return awaited;
    }

    @Override
    public void abort() {}

    @Override
    public VerifySession verifySession() {
        throw new AssertionError("a copy compares nothing");
    }

    @Override
    public Snapshots snapshots() {
        if (workers == mostWorkers) {
            throw new OutageException(TOO_MANY, null);
        }
        workers++;
        return new Snapshots() {
            @Override
            public Snapshot begin(List<ListedTable> group, Progress node) {
                taken.add(group.stream().map(ListedTable::name).collect(toImmutableSet()));
                meet(atBegin);
                return new FakeSnapshot(new CommitTimestamp(1 + taken.size()));
            }

            @Override
            public void end() {
                meet(atEnd);
            }

            @Override
            public void close() {
                dropped = true;
            }
        };
    }

    private final class FakeSnapshot implements Snapshot {
        private final Position position;

        FakeSnapshot(Position position) {
            this.position = position;
        }

        @Override
        public Position position() {
            return position;
        }

        @Override
        public String incarnation() {
            return incarnationOfSnapshots;
        }

        @Override
        public List<TableName> tableNames() {
            return FakeReader.this.tableNames();
        }

        @Override
        public TableDefinition definition(TableName table) {
            return tables.get(table).definition();
        }

        @Override
        public TableDefinition comparable(TableName table) {
            return definition(table);
        }

        @Override
        public List<TableName> members(TableName table) {
            return tables.get(table).reads;
        }

        @Override
        public Entry.Sql printed(TableName table) {
            return sql("CREATE TABLE %s (%s)".formatted(table, String.join(", ", tables.get(table).columns)));
        }

        @Override
        public Creation creation(TableName table, TableName target, TableName spelling, boolean implicitIndexes) {
            return new Creation(printed(table), List.of());
        }

        /** In batches of two rows. */
        @Override
        public void scan(TableName table, TableDefinition target, Consumer<Entry.Rows> batches) {
            meet(atScan);
            TableLayout layout = new TableLayout(table, List.of(new Column("n", ColumnType.INT, false, 0, 0, 0)));
            for (List<Long> batch : Lists.partition(tables.get(table).rows, 2)) {
                batches.accept(new Entry.Rows(
                        layout,
                        false,
                        batch.stream()
                                .<RowChange>map(n -> new RowChange.Insert(new Row(new Value.Signed(n))))
                                .toList()));
            }
        }
    }
}
