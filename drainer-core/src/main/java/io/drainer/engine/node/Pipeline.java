package io.drainer.engine.node;

import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.apply.Applier;
import io.drainer.engine.apply.ApplyListener;
import io.drainer.engine.node.health.Vitals;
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
import java.time.Duration;
import java.util.concurrent.Executor;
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

    private static final Duration CHECKS_RETRY = Duration.ofSeconds(2);

    private final NodeParts node;
    private final Lease lease;
    private final RelayLog relay;
    private final Receiver receiver;
    private final Applier applier;
    private final DownstreamJobs jobs;
    private final StartPoint start;

    /** The upstream's end when it was first reached. Null until then, and so while its checks are still to be made. */
    private volatile @Nullable Position headAtStart;

    private long nextChecks;

    private Pipeline(
            NodeParts node,
            Lease lease,
            StartPoint start,
            ShapeWitness witness,
            Executor writer,
            ApplyListener listener) {
        this.node = node;
        this.lease = lease;
        this.nextChecks = node.ticker().read();
        node.folder().recordBackend(node.backend());
        this.relay = new RelayLog(
                node.folder().relays.adopt(lease.epoch()),
                node.filter().digest(),
                node.relayMaxBytes(),
                start.state().progress());
        this.start = start;
        this.receiver = new Receiver(node, relay, start.state().skips());
        Ownership ownership = new Ownership(node.store(), lease, node.owner());
        Applier.Parts parts = new Applier.Parts(
                ownership,
                node.sink(),
                node.source()::head,
                witness,
                node.copier().map(Recopier.class::cast),
                node.filter(),
                relay,
                node.apply(),
                writer,
                node.clock(),
                listener);
        this.applier = new Applier(parts, start.state());
        this.jobs = new DownstreamJobs(ownership, applier, node.copier());
    }

    /**
     * Finds the start and checks it. A node that has run before does not need the upstream for this: its checks are then
     * left to the first connection. After an outage this may be called again.
     *
     * @param freeRelay is run once nothing is left that an outage could fail, and before the relay log is opened
     */
    public static Pipeline start(
            NodeParts node, Lease lease, Executor writer, ApplyListener listener, Runnable freeRelay) {
        StartFinder finder = new StartFinder(node);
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
            node.source().requireContinues(start.receiveFrom());
            node.prechecks().require(start);
            head = node.source().head(start.receiveFrom().position());
        } catch (OutageException e) {
            if (start.origin() == Origin.CONFIG || start.origin() == Origin.LEGACY) {
                throw e;
            }
            node.prechecks().requireWithoutUpstream(start);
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
        Pipeline pipeline = new Pipeline(node, lease, start, node.prechecks().witness(true), writer, listener);
        if (head != null) {
            pipeline.headAtStart = head;
            pipeline.receiver.checked(start.receiveFrom());
        }
        return pipeline;
    }

    /** For applying the relay log alone. Never contacts the upstream. */
    public static Pipeline recover(NodeParts node, Lease lease, Executor writer, ApplyListener listener) {
        ResumeState stored = new StartFinder(node)
                .stored()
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
        node.predecessor().requireBehind(node.id(), node.source(), stored.progress());
        node.predecessor().takeOver(lease);
        ResumeState actual = node.marker().reconcile(stored);
        StartPoint start = new StartPoint(Origin.CHECKPOINT, actual, actual.progress());
        return new Pipeline(node, lease, start, node.prechecks().witness(false), writer, listener);
    }

    /** One {@linkplain Receiver#step step of the receiver}, after the checks that were deferred, if any. */
    public Receiver.Result receive() {
        if (headAtStart == null && node.ticker().read() - nextChecks >= 0) {
            makeDeferredChecks();
        }
        return receiver.step();
    }

    /** They need the downstream too. Receiving does not, and has a position check of its own, so it goes on while they wait. */
    private void makeDeferredChecks() {
        Progress from = relay.end();
        node.source().requireContinues(from);
        try {
            node.prechecks().require(new StartPoint(start.origin(), start.state(), from));
            new Claims(node.store(), lease).require(new Scope(node).targetTables());
            headAtStart = node.source().head(from.position());
        } catch (OutageException | StoreException.Unavailable e) {
            LOG.debug("The checks have to wait", e);
            nextChecks = node.ticker().read() + CHECKS_RETRY.toNanos();
        }
    }

    /** Whether a checkpoint includes all that the upstream had committed when it was first reached. */
    boolean isCaughtUp(Progress applied) {
        Position head = headAtStart;
        return head != null
                && !applier.isCopying()
                && !applied.upstreamId().isEmpty()
                && applied.position().covers(head);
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

    ReceiverThread startReceiving(Vitals vitals) {
        return new ReceiverThread(receiver, this::receive, vitals);
    }

    @Override
    public void close() {
        receiver.close();
        jobs.close();
        relay.close();
    }
}
