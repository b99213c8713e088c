package io.drainer.engine.node;

import com.google.common.collect.ImmutableSet;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.apply.Writers;
import io.drainer.engine.node.health.Vitals;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Faults;
import io.drainer.model.error.Tasks;
import io.drainer.spi.check.Watch;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One holding of a node-id, from taking it to giving it up. Each stage waits outages out.
 *
 * <pre>
 * take the node-id ──▶ find and check the start ──▶ receiver ─▶ relay log ─▶ applier ──▶ release the lease
 * </pre>
 */
final class Tenure {
    private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);

    private static final ImmutableSet<ErrorCode> STORE_FAULTS =
            ImmutableSet.of(ErrorCode.FENCED, ErrorCode.CHECKPOINT_UNUSABLE);

    private final NodeParts parts;
    private final @Nullable UpstreamParts upstream;
    private final Goal goal;
    private final Vitals vitals;
    private final ProgressNote note;
    private final EarlyReceiver early;
    private final Signal stop = new Signal();

    /** Why the node may write no longer: it has lost its lease, or has become part of a loop. */
    private volatile @Nullable Throwable loss;

    private boolean started;

    Tenure(NodeParts parts, @Nullable UpstreamParts upstream, Goal goal, Vitals vitals) {
        this.parts = parts;
        this.upstream = upstream;
        this.goal = goal;
        this.vitals = vitals;
        this.note = new ProgressNote(parts, upstream == null ? Optional::empty : upstream.prechecks()::downstreamId);
        this.early = new EarlyReceiver(parts, vitals, note);
    }

    /** May be called from any thread. */
    void requestStop() {
        stop.raise();
    }

    /** Empty if the store has gone back to a time before the lease, so that the node-id has to be taken anew. */
    Optional<Outcome> run() {
        Takeover takeover = new Takeover(parts, goal.standby(), upstream == null);
        try {
            Optional<Lease> lease = persist(takeover::attempt);
            if (lease.isEmpty()) {
                return Optional.of(stoppedOnRequest());
            }
            note.read();
            note.include(takeover.receivedBefore());
            return hold(lease.get());
        } catch (RuntimeException e) {
            return Optional.of(notStarted(e));
        } finally {
            early.stop();
            parts.folder().close();
        }
    }

    private Optional<Outcome> hold(Lease lease) {
        vitals.acquired(lease);
        LeaseKeeper keeper = new LeaseKeeper(parts, lease, vitals, this::lose);
        ExecutorService writers = Executors.newCachedThreadPool(Tasks.daemons("writer-%d"));
        Outcome outcome = own(lease, writers::execute);
        writers.shutdown();
        early.stop();
        Optional<Outcome> judged = judge(outcome, lease);
        DrainerException failure = outcome.failure();
        if (!judged.equals(Optional.of(outcome)) || (failure != null && failure.code() == ErrorCode.FENCED)) {
            // A store that was restored gives our epoch out again, so a last report could land in a successor's lease.
            keeper.abandon();
        } else if (!started && hasNoCheckpoint()) {
            keeper.withdraw();
        } else {
            keeper.release(failure, note.received());
        }
        return judged;
    }

    private void lose(Throwable reason) {
        loss = reason;
        stop.raise();
    }

    private Outcome own(Lease lease, Writers writers) {
        Optional<Pipeline> pipeline;
        try {
            pipeline = persist(() -> Optional.of(
                    upstream != null
                            ? Pipeline.start(parts, upstream, lease, writers, vitals, early::stop)
                            : Pipeline.recover(parts, lease, writers, vitals)));
        } catch (RuntimeException | Error e) {
            return notStarted(e);
        }
        if (pipeline.isPresent()) {
            return replicate(pipeline.get());
        }
        return loss == null ? stoppedOnRequest() : stoppedBy(loss);
    }

    private Outcome replicate(Pipeline pipeline) {
        started = true;
        Replication replication = new Replication(pipeline, goal.until(), vitals, stop);
        Watch watch = upstream != null ? upstream.prechecks().watch(this::lose) : Watch.NONE;
        boolean finished;
        try {
            finished = replication.run(note);
        } finally {
            watch.close();
        }
        Throwable fault = loss != null ? loss : replication.fault();
        if (fault != null) {
            return stoppedBy(fault);
        }
        if (!finished) {
            return stoppedOnRequest();
        }
        Optional<DrainerException> shortfall =
                upstream == null ? pipeline.shortfall(note.received()) : Optional.empty();
        return shortfall.map(this::stoppedBy).orElseGet(() -> new Outcome.Done(vitals.applied()));
    }

    /** Repeats an attempt, through outages, until it gives something or the node is stopped. */
    private <T> Optional<T> persist(Supplier<Optional<T>> attempt) {
        while (!stop.isRaised()) {
            Duration pause = Takeover.POLL;
            try {
                Optional<T> result = attempt.get();
                vitals.startup.ended();
                if (result.isPresent()) {
                    return result;
                }
                // The node has another owner, which may be alive and receiving.
                early.stop();
                parts.folder().close();
            } catch (RuntimeException e) {
                pause = vitals.startup.failed(e);
                if (upstream != null) {
                    early.start(upstream);
                    note.renew(vitals);
                }
            }
            stop.await(pause);
        }
        return Optional.empty();
    }

    private Outcome stoppedOnRequest() {
        return goal.until() == Goal.Until.STOPPED
                ? new Outcome.Done(vitals.applied())
                : new Outcome.Interrupted(vitals.applied());
    }

    private Outcome stoppedBy(Throwable fault) {
        return new Outcome.Stopped(Faults.explain(fault), vitals.applied());
    }

    private Outcome notStarted(Throwable failure) {
        DrainerException reason = Faults.explain(failure);
        if (!Faults.isRefusal(reason)) {
            return new Outcome.Stopped(reason, null);
        }
        if (upstream == null || reason.code() == ErrorCode.NODE_IN_USE) {
            return new Outcome.Refused(reason);
        }
        return new Outcome.Refused(upstream.prechecks().withOthers(new StartFinder(parts, upstream), reason));
    }

    /** A store refuses a lease after a takeover, and just so after its own restore. Only a takeover raises the epoch. */
    private Optional<Outcome> judge(Outcome outcome, Lease lease) {
        if (!(outcome instanceof Outcome.Stopped stopped
                && STORE_FAULTS.contains(stopped.reason().code()))) {
            return Optional.of(outcome);
        }
        Optional<NodeRecord> record;
        try {
            record = parts.store().node(parts.id());
        } catch (StoreException unknown) {
            return Optional.of(stopped);
        }
        if (record.isEmpty()) {
            DrainerException forgotten = new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s no longer knows node %s: it was restored to a time before the node's first start, or the node was removed"
                            .formatted(parts.store().location(), parts.id()),
                    "state the position that the downstream is at with 'drainer checkpoint set'; or, to start afresh, use 'drainer checkpoint remove'");
            return Optional.of(stoppedBy(forgotten));
        }
        if (record.get().epoch() >= lease.epoch()) {
            return Optional.of(stopped);
        }
        LOG.warn(
                "The checkpoint store {} has gone back from epoch {} to {}, as after a restore. Starting again from what it holds.",
                parts.store().location(),
                lease.epoch(),
                record.get().epoch());
        return Optional.empty();
    }

    private boolean hasNoCheckpoint() {
        try {
            return parts.store().checkpoint(parts.id()).isEmpty()
                    && !parts.folder().showsAnEarlierRun();
        } catch (StoreException | DrainerException e) {
            return false;
        }
    }
}
