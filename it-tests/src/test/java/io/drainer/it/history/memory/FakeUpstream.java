package io.drainer.it.history.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.history.HistoryUpstream;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A log in memory, with commit timestamps, heartbeats and savepoints, that reaches a reader a few entries at a time. */
final class FakeUpstream extends FakeLink implements HistoryUpstream, Source {
    private static final String ID = "fake";
    private static final Position START = new CommitTimestamp(1);
    private static final ImmutableList<Column> LAYOUT = ImmutableList.of(
            new Column("id", ColumnType.INT, false, 0, 0, 0), new Column("n", ColumnType.BIGINT, false, 0, 0, 0));

    /** Something for a stream to do. {@code position} is that of the unit which it belongs to. */
    private record Event(Position position, Consumer<FakeStream> action) {}

    private final List<Event> log = new ArrayList<>();
    /** The rows of a table are replaced and never changed, so that a snapshot can keep them. */
    final Map<TableName, Map<Integer, Long>> tables = new TreeMap<>();

    private final boolean copied;
    private long timestamp = 1;

    FakeUpstream(boolean copied) {
        this.copied = copied;
    }

    @Override
    public Optional<TableReader> tableReader() {
        return copied ? Optional.of(new FakeTableReader(this)) : Optional.empty();
    }

    @Override
    public Source newSource() {
        return this;
    }

    @Override
    public Position createTable(TableName table) {
        tables.put(table, Map.of());
        return statement("CREATE TABLE " + table + " " + COLUMNS);
    }

    @Override
    public Position dropTable(TableName table) {
        tables.remove(table);
        return statement("DROP TABLE " + table);
    }

    private Position statement(String sql) {
        begin();
        log(new Entry.Sql(new Value.Bytes(sql.getBytes(UTF_8)), "", Map.of()));
        return end();
    }

    @Override
    public Position commit(List<Change> changes) {
        begin();
        changes.forEach(this::apply);
        if (timestamp % 3 == 0) {
            log.add(new Event(new CommitTimestamp(timestamp), stream -> stream.savepoint = stream.output.mark()));
            for (int id = -changes.size(); id < 0; id++) {
                log(rows(new Change(changes.get(changes.size() + id).table(), id, null, (long) id)));
            }
            log.add(new Event(new CommitTimestamp(timestamp), stream -> stream.output.rewind(stream.savepoint)));
        }
        return end();
    }

    private void apply(Change change) {
        Map<Integer, Long> rows = new TreeMap<>(tables.get(change.table()));
        rows.compute(change.id(), (id, before) -> change.after());
        tables.put(change.table(), rows);
        log(rows(change));
    }

    private static Entry rows(Change change) {
        RowChange row = change.before() == null
                ? new RowChange.Insert(row(change.id(), change.after()))
                : change.after() == null
                        ? new RowChange.Delete(row(change.id(), change.before()))
                        : new RowChange.Update(row(change.id(), change.before()), row(change.id(), change.after()));
        return rows(change.table(), List.of(row));
    }

    static Entry.Rows rows(TableName table, List<RowChange> changes) {
        return new Entry.Rows(new TableLayout(table, LAYOUT), false, changes);
    }

    static Row row(int id, long value) {
        return new Row(new Value.Signed(id), new Value.Signed(value));
    }

    private void begin() {
        if (timestamp % 4 == 0) {
            log(new Entry.Advance(new CommitTimestamp(++timestamp)));
        }
        log(new Entry.Begin(new TransactionId(new CommitTimestamp(++timestamp), timestamp, 0)));
    }

    private Position end() {
        log(new Entry.Commit());
        return new CommitTimestamp(timestamp);
    }

    private void log(Entry entry) {
        log.add(new Event(new CommitTimestamp(timestamp), stream -> stream.output.write(entry)));
    }

    @Override
    public String location() {
        return "the fake upstream";
    }

    @Override
    public Progress configuredStart() {
        dial();
        return Progress.at(ID, copied ? head(START) : START);
    }

    @Override
    public Position head(Position like) {
        dial();
        return new CommitTimestamp(timestamp);
    }

    @Override
    public Optional<List<TableName>> tables() {
        dial();
        return Optional.of(List.copyOf(tables.keySet()));
    }

    @Override
    public Optional<String> id() {
        return Optional.empty();
    }

    @Override
    public void requireContinues(Progress from) {
        assertThat(head(START).covers(from.position())).isTrue();
    }

    @Override
    public SourceStream open(Progress from, Predicate<TableName> wanted) {
        return new FakeStream(dial(), (int) log.stream()
                .filter(event -> from.position().covers(event.position()))
                .count());
    }

    private final class FakeStream implements SourceStream {
        private final int connection;
        private int next;
        private boolean closed;
        private EntryOutput output;
        private long savepoint;

        FakeStream(int connection, int next) {
            this.connection = connection;
            this.next = next;
        }

        @Override
        public boolean poll(EntryOutput output) {
            if (closed || !isAlive(connection)) {
                throw new OutageException("the stream broke", null);
            }
            this.output = output;
            int end = Math.min(log.size(), next + 4 + next % 17);
            while (next < end) {
                log.get(next++).action().accept(this);
            }
            return next == log.size();
        }

        @Override
        public boolean hidesCascades() {
            return false;
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
