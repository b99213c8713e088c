package io.drainer.engine.node;

import io.drainer.engine.apply.ApplyListener;
import io.drainer.engine.node.health.Health;
import io.drainer.engine.node.health.Vitals;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one lifecycle of every kind of node: a {@link Tenure}, and another whenever its store goes back in time. */
public final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    private final NodeParts parts;
    private final @Nullable UpstreamParts upstream;
    private final Goal goal;
    private final Vitals vitals;

    private volatile boolean stopRequested;
    private volatile @Nullable Tenure tenure;

    /** Without an upstream, the node applies what its relay log holds, and ends. */
    public Node(NodeParts parts, @Nullable UpstreamParts upstream, Goal goal) {
        this.parts = parts;
        this.upstream = upstream;
        this.goal = goal;
        this.vitals = new Vitals(parts.clock(), parts.ticker(), goal.giveUpAfter());
    }

    /** Asks {@link #run} to finish the batch in hand and return. May be called from any thread. */
    public void requestStop() {
        LOG.info("Stopping after the batch in hand.");
        stopRequested = true;
        Optional.ofNullable(tenure).ifPresent(Tenure::requestStop);
    }

    /** The one observer hears all that the applier does from now on, on the applier's threads. */
    public void observe(ApplyListener observer) {
        vitals.observe(observer);
    }

    /** May be called from any thread. */
    public Health health() {
        return vitals.health();
    }

    public Outcome run() {
        Optional<Outcome> outcome = nextTenure();
        while (outcome.isEmpty()) {
            vitals.startOver();
            // A refusal would promise that this process has changed nothing.
            outcome = nextTenure()
                    .map(next -> next instanceof Outcome.Refused refused
                            ? new Outcome.Stopped(refused.reason(), null)
                            : next);
        }
        return outcome.get();
    }

    private Optional<Outcome> nextTenure() {
        Tenure next = new Tenure(parts, upstream, goal, vitals);
        tenure = next;
        if (stopRequested) {
            next.requestStop();
        }
        return next.run();
    }
}
