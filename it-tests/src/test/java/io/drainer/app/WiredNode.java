package io.drainer.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.config.Configuration;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.check.CheckReport;
import io.drainer.engine.node.CheckpointEditor;
import io.drainer.engine.node.Goal;
import io.drainer.engine.node.Node;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Outcome;
import io.drainer.engine.node.UpstreamParts;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.Polling;
import io.drainer.model.error.DrainerException;
import io.drainer.spi.Upstream;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** A node as the commands wire it from its configuration, but in this process, which saves the start of a JVM. */
public final class WiredNode {
    private WiredNode() {}

    /** Does some work with the node's parts, and closes its store. */
    public static <T> T with(Drainer drainer, Function<NodeParts, T> work) {
        try (Wiring wiring = wire(drainer)) {
            return work.apply(wiring.node());
        }
    }

    /** The same, with all that its upstream offers. */
    public static <T> T withSides(Drainer drainer, BiFunction<NodeParts, Upstream, T> work) {
        try (Wiring wiring = wire(drainer)) {
            return work.apply(wiring.node(), wiring.upstream());
        }
    }

    /** The same, with the parts that contact its upstream. */
    public static <T> T withUpstream(Drainer drainer, BiFunction<NodeParts, UpstreamParts, T> work) {
        try (Wiring wiring = wire(drainer)) {
            NodeParts node = wiring.node();
            return work.apply(node, wiring.upstreamParts(node));
        }
    }

    /** Has the next run copy these tables again. */
    public static void recopy(Drainer drainer, TableName... tables) {
        var unused = withUpstream(drainer, (node, upstream) -> {
            new CheckpointEditor(node).recopy(upstream.copier().orElseThrow(), Set.of(tables), Set.of(), false);
            return node;
        });
    }

    /** What {@code drainer check} prints. */
    public static CheckReport check(Drainer drainer) {
        try (Wiring wiring = wire(drainer)) {
            return wiring.check();
        }
    }

    /** As {@code drainer run --until-caught-up}. */
    public static Outcome run(Drainer drainer) {
        return withUpstream(
                drainer,
                (parts, upstream) ->
                        new Node(parts, upstream, new Goal(Goal.Until.CAUGHT_UP, false, Duration.ofSeconds(30))).run());
    }

    /** As {@code drainer recover}. */
    public static Outcome recover(Drainer drainer) {
        try (Wiring wiring = new Wiring(Configuration.readWithoutUpstream(drainer.writeConfig(), Map.of()))) {
            return new Node(wiring.node(), null, new Goal(Goal.Until.CAUGHT_UP, false, Duration.ofSeconds(30))).run();
        }
    }

    public static void catchUp(Drainer drainer) {
        assertThat(run(drainer)).isInstanceOf(Outcome.Done.class);
    }

    /** Why a run is refused, as it must be. */
    public static DrainerException refusal(Drainer drainer) {
        Outcome outcome = run(drainer);
        assertThat(outcome).isInstanceOf(Outcome.Refused.class);
        return ((Outcome.Refused) outcome).reason();
    }

    /** As {@code drainer run}, on a thread of its own. */
    public static Running start(Drainer drainer) {
        Wiring wiring = wire(drainer);
        NodeParts parts = wiring.node();
        UpstreamParts upstream = wiring.upstreamParts(parts);
        Node node = new Node(parts, upstream, new Goal(Goal.Until.STOPPED, false, null));
        return new Running(
                parts,
                upstream,
                node,
                CompletableFuture.supplyAsync(node::run, task -> new Thread(task).start())
                        .whenComplete((outcome, failure) -> wiring.close()));
    }

    /** Closing it stops the node, and waits for that. */
    public record Running(NodeParts parts, UpstreamParts upstream, Node node, CompletableFuture<Outcome> outcome)
            implements AutoCloseable {
        public Outcome awaitEnd() {
            Polling.until(outcome::isDone, () -> "the node has not ended, with " + node.health());
            return outcome.join();
        }

        /** Waits for something that this node brings about, and fails at once if it ends before. */
        public void await(String what, BooleanSupplier condition) {
            Polling.until(
                    () -> {
                        assertThat(outcome.getNow(null))
                                .as("the end of the node, while waiting for " + what)
                                .isNull();
                        return condition.getAsBoolean();
                    },
                    () -> "waited in vain for %s, with %s".formatted(what, node.health()));
        }

        @Override
        public void close() {
            node.requestStop();
            outcome.join();
        }
    }

    private static Wiring wire(Drainer drainer) {
        Configuration configuration = Configuration.read(drainer.writeConfig(), Map.of());
        return new Wiring(configuration);
    }
}
