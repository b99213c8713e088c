package io.drainer.it.history;

import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.engine.apply.ApplySettings;
import io.drainer.engine.apply.Writers;
import io.drainer.engine.copy.Copier;
import io.drainer.engine.copy.CopyThreads;
import io.drainer.engine.node.DownstreamJobs;
import io.drainer.engine.node.Node;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Pipeline;
import io.drainer.engine.node.Receiver;
import io.drainer.engine.node.Takeover;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.engine.node.folder.NodeFolder;
import io.drainer.it.fixture.NoPredecessor;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.spi.Source;
import io.drainer.spi.TableReader;
import io.drainer.spi.TableSink;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One process of a node: the product's own classes, stepped by hand where {@link Node} would use threads. */
final class NodeProcess {
    private static final Duration LINGER = Duration.ofMillis(30);

    final Machine machine;
    final Calls calls;
    final Baton baton;
    private final Writers writers;
    private final ApplyListener listener;
    private final NodeParts parts;
    private final UpstreamParts upstream;
    private final Takeover takeover;
    private @Nullable Lease lease;
    private @Nullable Pipeline pipeline;
    private boolean ended;

    NodeProcess(NodeId id, Filter filter, Stage stage, Machine machine, Consumer<NodeProcess> freeze) {
        this.machine = machine;
        this.baton = stage.newBaton();
        this.writers = stage.writers.apply(baton);
        this.listener = new ApplyListener() {
            @Override
            public void fellBack() {
                // A writer tells of giving way, and the applier of a failure.
                stage.tally.countIf(!baton.isWithWriter(), Tally.Event.LANES_COLLIDED);
            }
        };
        this.calls = new Calls(stage, baton, () -> stage.promises.checkAfter(id, lease), () -> freeze.accept(this));
        TableSink sink = calls.watch(TableSink.class, stage.downstream.newSink(baton));
        Optional<Copier> copier = stage.upstream
                .tableReader()
                .map(reader -> new Copier(
                        calls.watch(TableReader.class, reader),
                        new CopyRules(filter, false),
                        sink,
                        new CopyThreads(MoreExecutors::newDirectExecutorService, stage.ticker, Duration.ZERO),
                        Set.of()));
        this.parts = new NodeParts(
                id,
                stage.newOwner(),
                new NodeFolder(machine.dataDirectory(), id),
                "test",
                calls.watch(CheckpointStore.class, stage.downstream.store()),
                List.of(),
                new NoPredecessor(),
                filter,
                sink,
                false,
                new ApplySettings(stage.setup.batchRows(), 1 << 20, stage.setup.lanes(), false),
                stage.setup.relayBytes(),
                stage::now,
                stage.ticker,
                UnaryOperator.identity());
        this.upstream = new UpstreamParts(calls.watch(Source.class, stage.upstream.newSource()), copier, start -> {});
        this.takeover = new Takeover(parts, true, false);
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    boolean hasStarted() {
        return pipeline != null;
    }

    /** Whether it has started as {@code recover} does. */
    boolean lacksUpstream() {
        return pipeline != null && pipeline.intake().isEmpty();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Makes one attempt at what is still missing: the lease, and then the pipeline. */
    void start(boolean withUpstream) {
        if (lease == null) {
            lease = takeover.attempt().orElse(null);
        } else {
            pipeline = withUpstream
                    ? Pipeline.start(parts, upstream, lease, writers, listener, () -> {})
                    : Pipeline.recover(parts, lease, writers, listener);
        }
    }

    Position received() {
        return pipeline.relay().end().position();
    }

    Receiver.Result receive() {
        return pipeline.intake().orElseThrow().step();
    }

    /** Returns false once the relay log is applied. */
    boolean apply() {
        return pipeline.jobs().step() != DownstreamJobs.Result.IDLE;
    }

    /** Lets the writers get some way into the batches that they were given. */
    void linger() {
        baton.pause(LINGER);
    }

    /** Ends in good order, so that a successor need not wait. */
    void stop(NodeState state) {
        closePipeline();
        try {
            if (lease != null) {
                parts.store().renew(lease, Report.of(state));
            }
        } catch (StoreException | Calls.Crash e) {
            // The lease runs out instead, or has a new owner.
        }
        kill();
    }

    /** Closing flushes nothing, so it does what the death of a process would. */
    void kill() {
        ended = true;
        calls.crash();
        closePipeline();
        calls.closeConnections();
        baton.awaitThat(() -> !baton.hasWriters());
        parts.folder().close();
    }

    private void closePipeline() {
        if (pipeline != null) {
            pipeline.close();
        }
    }
}
