package io.drainer.engine.node;

import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.engine.apply.Applier;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.engine.apply.Writers;
import io.drainer.engine.copy.Copier;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.relay.RelayLog;
import io.drainer.spi.Ownership;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.Claims;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import io.drainer.state.StartPoint.Origin;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node that holds its lease and knows its start: the relay log, with the receiver on one side, and the copy and the
 * applier on the other. It has no threads of its own. {@link Node} steps each side on a thread, and a simulation steps
 * them in any order that it likes.
 */
public final class Pipeline implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

    private static final String RUN = "use 'drainer run' to receive the rest from the upstream";

    private final NodeParts node;
    private final RelayLog relay;
    private final Optional<Intake> intake;
    private final Applier applier;
    private final DownstreamJobs jobs;
    private final StartPoint start;

    /** {@code head} is the upstream's end, or null if the start has not reached it. */
    private Pipeline(
            NodeParts node,
            Optional<UpstreamParts> upstream,
            Lease lease,
            StartPoint start,
            @Nullable Position head,
            Writers writers,
            ApplyListener listener) {
        this.node = node;
        node.folder().recordBackend(node.backend());
        this.relay = new RelayLog(
                node.folder().relays.adopt(lease.epoch()),
                node.filter().digest(),
                node.relayMaxBytes(),
                start.state().progress());
        this.start = start;
        Optional<Copier> copier = upstream.flatMap(UpstreamParts::copier);
        Ownership ownership = new Ownership(node.store(), lease, node.owner());
        Applier.Parts parts = new Applier.Parts(
                ownership,
                node.sink(),
                upstream.map(present -> present.source()::head),
                witness(node, upstream),
                copier.map(Recopier.class::cast),
                node.filter(),
                relay,
                node.apply(),
                writers,
                node.clock(),
                node.ticker(),
                listener);
        this.applier = new Applier(parts, start.state());
        DoubtfulSnapshots snapshots = new DoubtfulSnapshots(
                node.folder(),
                applier::copyState,
                relay::end,
                end -> upstream.orElseThrow().source().requireContinues(end));
        this.intake = upstream.map(present -> new Intake(node, present, lease, start, relay, head, snapshots));
        this.jobs = new DownstreamJobs(ownership, applier, copier, snapshots);
    }

    private static ShapeWitness witness(NodeParts node, Optional<UpstreamParts> upstream) {
        if (!node.checksTables()) {
            return ShapeWitness.TRUSTING;
        }
        return upstream.map(present -> present.prechecks().witness())
                .orElseGet(() -> ShapeWitness.absent("only 'drainer run' asks the upstream"));
    }

    /**
     * Finds the start and checks it. A node that has run before does not need the upstream for this: its checks are then
     * left to the first connection. After an outage this may be called again.
     *
     * @param freeRelay is run once nothing is left that an outage could fail, and before the relay log is opened
     */
    public static Pipeline start(
            NodeParts node,
            UpstreamParts upstream,
            Lease lease,
            Writers writers,
            ApplyListener listener,
            Runnable freeRelay) {
        StartFinder finder = new StartFinder(node, upstream);
        StartPoint start = finder.findStart();
        LOG.info(
                "Node {} starts in epoch {} after {} (from {}).",
                node.id(),
                lease.epoch(),
                start.receiveFrom().position(),
                start.origin().phrase());
        try {
            finder.requireRoomForCopy(start);
        } catch (DrainerException e) {
            throw new Ownership(node.store(), lease, node.owner()).explain(e);
        }
        Position head = null;
        try {
            // The position check, which no setting can waive, and the others.
            upstream.source().requireContinues(start.receiveFrom());
            upstream.prechecks().require(start);
            head = upstream.source().head(start.receiveFrom().position());
        } catch (OutageException e) {
            if (start.origin() == Origin.CONFIG || start.origin() == Origin.LEGACY) {
                throw e;
            }
            upstream.prechecks().requireWithoutUpstream(start);
        }
        node.store().checkpoint(node.id()).ifPresent(stored -> {
            node.predecessor().takeOver(lease);
            finder.scope.adopt(lease, ResumeState.of(node.id(), stored), start);
        });
        if (head != null) {
            new Claims(node.store(), lease).require(finder.scope.targetTables());
        }
        if (start.origin() != Origin.RELAY && start.origin() != Origin.CHECKPOINT) {
            node.predecessor().takeOver(lease);
            // Before anything is received, or a crash would move a start such as "latest".
            Journal.create(node.store(), lease, start.state());
        }
        freeRelay.run();
        return new Pipeline(node, Optional.of(upstream), lease, start, head, writers, listener);
    }

    /** For applying the relay log alone. */
    public static Pipeline recover(NodeParts node, Lease lease, Writers writers, ApplyListener listener) {
        ResumeState stored = StartFinder.stored(node)
                .orElseThrow(() -> new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "node %s has no checkpoint in %s, so there is nothing to recover"
                                .formatted(node.id(), node.store().location()),
                        "see the known nodes with 'drainer status'"));
        String filter = stored.copy().filter();
        if (filter != null && !filter.equals(node.filter().digest())) {
            throw new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "the relay log of node %s was received under other filters or routes".formatted(node.id()),
                    "put those back and recover again; or use 'drainer run', which receives the changes anew");
        }
        node.predecessor().requireBehind(node.id(), stored.progress());
        node.predecessor().takeOver(lease);
        ResumeState actual = node.marker().reconcile(stored);
        StartPoint start = new StartPoint(Origin.CHECKPOINT, actual, actual.progress());
        return new Pipeline(node, Optional.empty(), lease, start, null, writers, listener);
    }

    /** Whether the tables show all that the upstream had committed when it was first reached. */
    boolean isCaughtUp(Progress applied) {
        return intake.isPresent() && intake.get().isCaughtUp(applied) && !applier.isCopying();
    }

    /**
     * Judges a {@code recover} that has applied the whole relay log. No receiver will fetch what the log lacked, and the user
     * is about to cut over, so only a downstream that is consistent and has all that was received counts as a success.
     *
     * @param received the furthest that any relay log of the node is known to have reached
     */
    Optional<DrainerException> shortfall(@Nullable Position received) {
        Progress end = relay.end();
        Optional<String> damage = relay.damage();
        if (damage.isPresent()) {
            return shortOf("the relay log was applied only up to its damage: " + damage.get(), RUN);
        }
        if (received != null && !end.position().covers(received)) {
            return shortOf(
                    "the node had received up to %s, but the relay log in %s ends before that"
                            .formatted(received, node.folder().relays.newest()),
                    "put the missing segments there; or recover on the machine and with the data-dir that the node last ran with; or "
                            + RUN);
        }
        if (applier.isCopying()) {
            return shortOf(
                    "the relay log ends before the snapshots of a copy, so the tables do not all show the same moment",
                    RUN + "; 'drainer checkpoint show' lists the tables that are ahead");
        }
        if (start.state().isInDoubtAt(end)) {
            return shortOf(
                    "the relay log ends before the changes that are in doubt, so the downstream may hold a part of those",
                    RUN + "; 'drainer checkpoint show' says how far they reach");
        }
        return Optional.empty();
    }

    private static Optional<DrainerException> shortOf(String problem, String remedy) {
        return Optional.of(new DrainerException(ErrorCode.RELAY_UNUSABLE, problem, remedy));
    }

    /** Empty if the pipeline only applies its relay log. */
    public Optional<Intake> intake() {
        return intake;
    }

    StartPoint startPoint() {
        return start;
    }

    public DownstreamJobs jobs() {
        return jobs;
    }

    public Applier applier() {
        return applier;
    }

    public RelayLog relay() {
        return relay;
    }

    @Override
    public void close() {
        intake.ifPresent(Intake::close);
        jobs.close();
        relay.close();
    }
}
