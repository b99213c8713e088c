package io.drainer.engine.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Two sides, the upstream's log, and a node that applies it only when told to. Transaction N has the position N. Time
 * passes only while the comparison pauses.
 */
final class FakeReplica implements Source {
    static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final NodeId NODE = new NodeId("orders");

    private record Transaction(Entry content, Runnable downstreamEffect) {}

    final FakeSide upstream = new FakeSide();
    final FakeSide downstream = new FakeSide();
    final List<FilterSettings.MigrateRule> rules = new ArrayList<>();
    final List<FilterSettings.TablePattern> ignored = new ArrayList<>();
    boolean syncDdl = true;
    boolean purged;

    int dumps;
    Duration paused = Duration.ZERO;
    Runnable duringPause = () -> {};

    private final List<Transaction> log = new ArrayList<>();
    private final CheckpointStore store = new InMemoryCheckpointStore(InstantSource.fixed(Instant.EPOCH));
    private final Lease lease = store.acquire(NODE, 0, "a test");
    private int applied;

    FakeReplica(NodeState state) {
        store.save(lease, null, new Checkpoint("", new CommitTimestamp(0), Map.of()));
        store.renew(lease, Report.of(state));
    }

    void createOnBoth(String table, boolean keyed, Row... rows) {
        upstream.create(table, keyed, rows);
        downstream.create(table, keyed, rows);
    }

    /** Commits a change upstream. */
    void write(String table, RowChange change) {
        write(table, change, change);
    }

    /** The same, where the log shows less than happened. */
    void write(String table, RowChange change, RowChange logged) {
        upstream.get(table).apply(change);
        log.add(new Transaction(
                new Entry.Rows(new TableLayout(FakeSide.name(table), List.of()), true, List.of(logged)),
                () -> downstream.get(table).apply(change)));
    }

    /** Runs a statement upstream. */
    void define(String sql, Consumer<FakeSide> effect) {
        effect.accept(upstream);
        log.add(new Transaction(
                new Entry.Sql(new Value.Bytes(sql.getBytes(UTF_8)), "shop", Map.of()),
                () -> effect.accept(downstream)));
    }

    void catchUp() {
        for (; applied < log.size(); applied++) {
            log.get(applied).downstreamEffect().run();
            store.save(
                    lease,
                    new CommitTimestamp(applied),
                    new Checkpoint("", new CommitTimestamp(applied + 1), Map.of()));
        }
    }

    /** The reports by the tables' downstream names, from chunks of four rows. */
    Map<String, TableReport> verify(String... only) {
        Ticker ticker = new Ticker() {
            @Override
            public long read() {
                return paused.toNanos();
            }
        };
        NodeWatch node = new NodeWatch(NODE, store, this, ticker, pause -> {
            paused = paused.plus(pause);
            duringPause.run();
        });
        Filter filter = new Filter(
                new FilterSettings(List.of(), List.of(), List.of(), ignored, rules, false, syncDdl),
                new MySqlDialect());
        try (ProgressBar progress = ProgressBar.start("Verifying", line -> {})) {
            Verification job = new Verification(
                    node, filter, upstream::open, downstream::open, false, Set.of(only), 1, PATIENCE, 4, 1 << 20);
            return Maps.uniqueIndex(
                    Verifier.run(job, progress), report -> report.table().table());
        } finally {
            assertThat(upstream.openSessions.get() + downstream.openSessions.get())
                    .as("sessions left open")
                    .isZero();
        }
    }

    /** The result, then each row that differs, such as {@code CHANGED [id=1] [a]} or {@code MISSING [id=2] x3}. */
    List<String> findings(String table) {
        TableReport report = verify().get(table);
        return Stream.concat(
                        Stream.of(report.result().name()),
                        report.differences().stream()
                                .map(row -> row.kind() + " " + row.key()
                                        + (row.columns().isEmpty() ? "" : " " + row.columns())
                                        + (row.count() == 1 ? "" : " x" + row.count())))
                .toList();
    }

    @Override
    public String location() {
        return "the upstream";
    }

    @Override
    public Progress configuredStart() {
        return Progress.at("", new CommitTimestamp(0));
    }

    @Override
    public Position head(Position like) {
        return new CommitTimestamp(log.size());
    }

    @Override
    public Optional<List<TableName>> tables() {
        return Optional.of(List.copyOf(upstream.tables.keySet()));
    }

    @Override
    public Optional<String> id() {
        return Optional.empty();
    }

    @Override
    public void requireContinues(Progress from) {
        if (purged) {
            throw new DrainerException(ErrorCode.POSITION_PURGED, "the log is purged", "copy again");
        }
    }

    @Override
    public SourceStream open(Progress from, Predicate<TableName> wanted) {
        dumps++;
        return new SourceStream() {
            private int sent = (int) ((CommitTimestamp) from.position()).value();

            @Override
            public boolean poll(EntryOutput output) {
                if (sent == log.size()) {
                    return true;
                }
                Entry content = log.get(sent++).content();
                output.write(new Entry.Begin(new TransactionId(new CommitTimestamp(sent), 0, 0)));
                if (!(content instanceof Entry.Rows rows)
                        || wanted.test(rows.table().name())) {
                    output.write(content);
                }
                output.write(new Entry.Commit());
                return false;
            }

            @Override
            public boolean hidesCascades() {
                return false;
            }

            @Override
            public void close() {}
        };
    }
}
