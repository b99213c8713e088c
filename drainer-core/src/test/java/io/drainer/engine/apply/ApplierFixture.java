package io.drainer.engine.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Ticker;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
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
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.relay.RelayAppender;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Dialect;
import io.drainer.spi.Downstream;
import io.drainer.spi.Ownership;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A node with its relay log and store in memory, whose applier runs on the calling thread. Transactions count from 1. */
final class ApplierFixture {
    static final Dialect DIALECT = new MySqlDialect();
    static final NodeId NODE = new NodeId("test");
    static final TableName T = table("t");
    private static final String UPSTREAM = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final InstantSource CLOCK = InstantSource.fixed(Instant.EPOCH);

    final Steps steps = new Steps();
    final FakeTableSink tables = new FakeTableSink(steps);
    /** All that the relay log was given. */
    final List<Entry> received = new ArrayList<>();

    final CheckpointStore store = new InMemoryCheckpointStore(CLOCK) {
        @Override
        public boolean joinsTransactions() {
            return storeIsDownstream;
        }

        @Override
        public synchronized void save(Lease lease, @Nullable Position from, Checkpoint next) {
            steps.take("save", () -> super.save(lease, from, next));
        }
    };

    Downstream sink = tables;
    boolean storeIsDownstream = true;
    boolean safeMode;
    boolean hasUpstream = true;
    int batchRows = 100;
    Duration elapsed = Duration.ZERO;
    ShapeWitness witness = ShapeWitness.TRUSTING;
    Optional<Recopier> recopier = Optional.empty();
    Filter filter = new Filter(FilterSettings.EVERYTHING, DIALECT);

    final RelayLog relay;
    private final RelayAppender appender;
    private Lease lease = store.acquire(NODE, 0, "test");
    private @Nullable Applier applier;
    private int transactions;

    ApplierFixture() {
        Progress start = Progress.at(UPSTREAM, Position.parse(""));
        Journal.create(store, lease, ResumeState.at(start));
        relay = new RelayLog(Jimfs.newFileSystem(Configuration.unix()).getPath("/relay"), "rules", 1 << 30, start);
        appender = relay.append();
        tables.create(T, "n");
    }

    static TableName table(String name) {
        return new TableName("db", name);
    }

    static Position transaction(int number) {
        return Position.parse(UPSTREAM + ":" + number);
    }

    static Position through(int number) {
        return Position.parse(UPSTREAM + ":1-" + number);
    }

    /** Inserts, from a binlog without the names of columns. */
    static Entry rows(TableName table, long... values) {
        return rows(table, null, values);
    }

    static Entry rows(TableName table, @Nullable String column, long... values) {
        return new Entry.Rows(
                new TableLayout(table, List.of(new Column(column, ColumnType.INT, false, 0, 0, 0))),
                false,
                Arrays.stream(values)
                        .<RowChange>mapToObj(value -> new RowChange.Insert(new Row(new Value.Signed(value))))
                        .toList());
    }

    static Entry sql(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "db", Map.of());
    }

    /** Puts one transaction through the filter into the relay log. */
    void receive(Entry... content) {
        List<Entry> unit = new ArrayList<>(List.of(content));
        unit.add(0, new Entry.Begin(new TransactionId(transaction(++transactions), 1, 0)));
        unit.add(new Entry.Commit());
        EntryOutput output = sink instanceof TableSink ? filter.wrapDeferring(appender, false) : appender;
        unit.forEach(output::write);
        appender.flush();
        received.addAll(unit);
    }

    ResumeState checkpoint() {
        return ResumeState.of(NODE, store.checkpoint(NODE).orElseThrow());
    }

    /** As a command does, between two processes. */
    void editCheckpoint(UnaryOperator<ResumeState> change) {
        restart();
        Journal.rewrite(store, lease, old -> change.apply(checkpoint()));
    }

    /** Ends the process, if there is one, and takes the node-id for the next. */
    void restart() {
        if (applier != null) {
            applier.close();
            applier = null;
        }
        lease = store.acquire(NODE, lease.epoch(), "test");
    }

    Applier applier() {
        if (applier == null) {
            applier = new Applier(
                    new Applier.Parts(
                            new Ownership(store, lease, "test"),
                            sink,
                            hasUpstream ? Optional.of(like -> through(transactions)) : Optional.empty(),
                            witness,
                            recopier,
                            filter,
                            relay,
                            new ApplySettings(batchRows, 1 << 20, 1, safeMode),
                            Runnable::run,
                            CLOCK,
                            new Ticker() {
                                @Override
                                public long read() {
                                    return elapsed.toNanos();
                                }
                            },
                            new ApplyListener() {}),
                    checkpoint());
        }
        return applier;
    }

    /** Applies the relay log to its end, or until the applier waits for a copy. */
    void apply() {
        while (applier().step() && applier().waitingForCopy().isEmpty()) {}
        // A writer that has failed is heard of here at the latest.
        applier().finish();
    }

    /** As {@link #apply}, through the crashes and outages of its {@link Steps}. The check is run after each. */
    void applyThroughFailures(Runnable check) {
        while (true) {
            try {
                apply();
                return;
            } catch (Steps.Crash crash) {
                restart();
            } catch (OutageException outage) {
                // The same applier goes on.
            }
            check.run();
        }
    }

    /** The fault at which the applier stops. Its process ends with that. */
    DrainerException stop() {
        DrainerException fault = assertThrows(DrainerException.class, this::apply);
        restart();
        return fault;
    }

    List<Long> stored(TableName table) {
        return tables.rows.get(table);
    }
}
