package io.drainer.it.exact;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.FixedStoreContext;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreContext;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Pipeline;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.engine.node.folder.NodeFolder;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.NoPredecessor;
import io.drainer.it.fixture.SharedServers;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mysql.binlog.MySqlSource;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.mysql.sink.rows.RowOrigin;
import io.drainer.spi.Downstream;
import io.drainer.spi.TableSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The real pipeline of a node, stepped on the test's own thread. Each run is what a new process does: it takes the next
 * epoch, and knows only what the store and its folder hold. That takes milliseconds, where the jar takes seconds.
 */
final class LocalNode implements AutoCloseable {
    private static final Ticker STANDING_STILL = new Ticker() {
        @Override
        public long read() {
            return 0;
        }
    };

    private final MySqlServer upstream;
    private final MySqlServer downstream;
    private final NodeId id = new NodeId(SharedServers.uniqueName("exact"));
    private final String backend;
    private final Path folder;
    private final Filter filter;
    private final Position start;
    private final CheckpointStore store;
    private int batchRows = 10_000;
    private boolean safeMode;
    private boolean overlapping;
    private LaneTally lanes = new LaneTally();
    private int folders;

    /** Starts with the next transaction of the upstream. */
    LocalNode(MySqlServer upstream, MySqlServer downstream, String... databases) {
        this("mysql", upstream, downstream, databases);
    }

    /** The same, with the checkpoint in a store of this type. */
    LocalNode(String backend, MySqlServer upstream, MySqlServer downstream, String... databases) {
        this.backend = backend;
        this.upstream = upstream;
        this.downstream = downstream;
        this.folder = temporaryFolder();
        this.filter = new Filter(
                new FilterSettings(List.of(databases), List.of(), List.of(), List.of(), List.of(), false, true),
                new MySqlDialect());
        this.start = Position.parse(upstream.gtidExecuted());
        this.store = Iterables.find(
                        ServiceLoader.load(CheckpointStoreFactory.class),
                        each -> each.name().equals(backend))
                .open(new FixedStoreContext(Map.of(), folder, new Downstream(downstream)));
    }

    private record Downstream(MySqlServer server) implements StoreContext.SqlServer {
        @Override
        public String address() {
            return server.endpoint().address();
        }

        @Override
        public boolean isDownstream() {
            return true;
        }

        @Override
        public Connection connect() throws SQLException {
            return server.connect();
        }
    }

    private static Path temporaryFolder() {
        try {
            return Files.createTempDirectory("drainer-node-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void batchRows(int rows) {
        batchRows = rows;
    }

    /**
     * Later runs put full batches on as many lanes as they can, in {@linkplain LatestFirst the worst order}. Time stands still
     * for them, so that the number of lanes does not depend on the machine.
     */
    void overlapBatches() {
        overlapping = true;
    }

    /** That of the last run. */
    LaneTally lanes() {
        return lanes;
    }

    NodeId id() {
        return id;
    }

    void safeMode() {
        safeMode = true;
    }

    /** Later runs start with an empty data-dir. */
    void loseFolder() {
        folders++;
    }

    /** Applies all that the upstream has committed. */
    void catchUp() {
        catchUpOrCrash(step -> false);
    }

    /** Returns the step at which the node crashed, if it met one that the test picks before it had caught up. */
    @CanIgnoreReturnValue
    Optional<String> catchUpOrCrash(Predicate<String> crashesAt) {
        Position head = Position.parse(upstream.gtidExecuted());
        try {
            run(upstream.endpoint(), new Crashes(crashesAt), pipeline -> {
                while (!pipeline.relay().end().position().covers(head)) {
                    var unused = pipeline.intake().orElseThrow().step();
                }
                while (pipeline.applier().step()) {}
            });
            return Optional.empty();
        } catch (Crashes.Crash crash) {
            return Optional.of(crash.getMessage());
        }
    }

    /** Starts a process that reaches the upstream at this endpoint, has the test step it, and stops it. */
    void run(Endpoint source, Consumer<Pipeline> steps) {
        run(source, new Crashes(step -> false), steps);
    }

    private void run(Endpoint source, Crashes crashes, Consumer<Pipeline> steps) {
        Lease lease = store.acquire(id, store.node(id).map(NodeRecord::epoch).orElse(0L), "a test");
        lanes = new LaneTally();
        try (NodeFolder own = new NodeFolder(folder.resolve("data-" + folders), id);
                Pipeline pipeline = Pipeline.start(
                        parts(own, crashes),
                        upstreamParts(source),
                        lease,
                        overlapping ? new LatestFirst() : Runnable::run,
                        lanes,
                        () -> {})) {
            steps.accept(pipeline);
            pipeline.applier().finish();
        }
    }

    private UpstreamParts upstreamParts(Endpoint source) {
        var settings = new MySqlSourceSettings(source, new MySqlSourceSettings.Start.At(start));
        return new UpstreamParts(new MySqlSource(settings), Optional.empty(), from -> {});
    }

    private NodeParts parts(NodeFolder own, Crashes crashes) {
        return new NodeParts(
                id,
                "a test",
                own,
                backend,
                crashes.watch(CheckpointStore.class, store),
                List.of(),
                new NoPredecessor(),
                filter,
                crashes.watch(
                        TableSink.class,
                        new MySqlSink(
                                new MySqlSinkSettings(
                                        downstream.endpoint(),
                                        Map.of(),
                                        false,
                                        Optional.of(
                                                new RowOrigin(upstream.endpoint(), filter::takesRows, filter::route)),
                                        Map.of()),
                                filter)),
                false,
                new ApplySettings(batchRows, 16, safeMode),
                1L << 30,
                InstantSource.system(),
                overlapping ? STANDING_STILL : Ticker.systemTicker(),
                UnaryOperator.identity());
    }

    /** Leaves the shared store as it found it. */
    @Override
    public void close() {
        store.node(id).ifPresent(record -> store.remove(store.acquire(id, record.epoch(), "a test")));
        store.close();
        try {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
