package io.drainer.node;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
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

    private final NodeParts parts;
    private final Goal goal;
    private final Vitals vitals;
    private final ProgressNote note;
    private final EarlyReceiver early;
    private final Signal stop = new Signal();

    /** Why the node may write no longer: it has lost its lease, or has become part of a loop. */
    private volatile @Nullable Throwable loss;

    private boolean started;

    Tenure(NodeParts parts, Goal goal, Vitals vitals) {
        this.parts = parts;
        this.goal = goal;
        this.vitals = vitals;
        this.note = new ProgressNote(parts);
        this.early = new EarlyReceiver(parts, vitals, note);
    }

    /** May be called from any thread. */
    void requestStop() {
        stop.raise();
    }

    /** Empty if the store has gone back to a time before the lease, so that the node-id has to be taken anew. */
    Optional<Outcome> run() {
        Takeover takeover = new Takeover(parts, goal.standby(), !receives());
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
        ExecutorService writer = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
                .setNameFormat("writer")
                .setDaemon(true)
                .build());
        Outcome outcome = own(lease, writer);
        writer.shutdown();
        early.stop();
        if (outcome instanceof Outcome.Stopped stopped && concernsTheStore(stopped.reason())) {
            Optional<Outcome> judged = judgeLoss(lease, stopped);
            if (!judged.equals(Optional.of(outcome))) {
                keeper.abandon();
                return judged;
            }
        }
        if (!started && hasNoCheckpoint()) {
            keeper.withdraw();
        } else {
            keeper.release(
                    outcome instanceof Outcome.Stopped stopped
                            ? stopped.reason()
                            : outcome instanceof Outcome.Refused refused ? refused.reason() : null,
                    note.received());
        }
        return Optional.of(outcome);
    }

    private void lose(Throwable reason) {
        loss = reason;
        stop.raise();
    }

    private Outcome own(Lease lease, Executor writer) {
        Optional<Pipeline> pipeline;
        try {
            pipeline = persist(() -> Optional.of(
                    receives()
                            ? Pipeline.start(parts, lease, writer, vitals, early::stop)
                            : Pipeline.recover(parts, lease, writer, vitals)));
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
        Prechecks.Watch watch = receives() ? parts.prechecks().watch(parts, this::lose) : () -> {};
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
        return (receives() ? Optional.<DrainerException>empty() : shortfall(pipeline))
                .map(this::stoppedBy)
                .orElseGet(() -> new Outcome.Done(vitals.applied()));
    }

    /** With no receiver to fetch what the relay log lacks, the user has to hear of it. */
    private Optional<DrainerException> shortfall(Pipeline pipeline) {
        Position received = note.received();
        Optional<String> damage = pipeline.relay().damage();
        if (damage.isPresent()) {
            return Optional.of(new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "the relay log was applied only up to its damage: " + damage.get(),
                    "use 'drainer run' to receive the rest again from the upstream"));
        }
        if (received != null && !pipeline.relay().end().position().covers(received)) {
            return Optional.of(new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "node %s had received up to %s, but the relay log in %s ends before that"
                            .formatted(parts.id(), received, parts.folder().newestRelay()),
                    "put the missing segments there; or recover on the machine and with the data-dir that the node last ran"
                            + " with; or use 'drainer run' to receive the rest again from the upstream"));
        }
        if (pipeline.applier().isCopying()) {
            return Optional.of(
                    new DrainerException(
                            ErrorCode.RELAY_UNUSABLE,
                            "the relay log ends before the snapshots of a copy, so the tables do not all show the same moment",
                            "use 'drainer run' to receive the rest from the upstream; 'drainer checkpoint show' lists the tables that are ahead"));
        }
        if (pipeline.startPoint().state().isInDoubtAt(requireNonNull(vitals.applied()))) {
            return Optional.of(
                    new DrainerException(
                            ErrorCode.RELAY_UNUSABLE,
                            "the relay log ends before the changes that are in doubt, so the downstream may hold a part of those",
                            "use 'drainer run' to receive the rest from the upstream; 'drainer checkpoint show' says how far they reach"));
        }
        return Optional.empty();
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
                if (receives()) {
                    early.start();
                    note.renew(vitals);
                }
            }
            stop.await(pause);
        }
        return Optional.empty();
    }

    private boolean receives() {
        return goal.until() != Goal.Until.RELAY_APPLIED;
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
        boolean standsAlone = !receives() || reason.code() == ErrorCode.NODE_IN_USE;
        return new Outcome.Refused(standsAlone ? reason : parts.prechecks().withOthers(parts, reason));
    }

    private static boolean concernsTheStore(DrainerException reason) {
        return reason.code() == ErrorCode.FENCED || reason.code() == ErrorCode.CHECKPOINT_UNUSABLE;
    }

    /** A store refuses a lease after a takeover, and just so after its own restore. Only a takeover raises the epoch. */
    private Optional<Outcome> judgeLoss(Lease lease, Outcome.Stopped stopped) {
        Optional<NodeRecord> record;
        try {
            record = parts.store().node(parts.id());
        } catch (StoreException unknown) {
            return Optional.of(stopped);
        }
        if (record.isEmpty()) {
            return Optional.of(
                    stoppedBy(
                            new DrainerException(
                                    ErrorCode.CHECKPOINT_UNUSABLE,
                                    "%s no longer knows node %s: it was restored to a time before the node's first start, or the node was removed"
                                            .formatted(parts.store().location(), parts.id()),
                                    "state the position that the downstream is at with 'drainer checkpoint set'; or, to start afresh, use 'drainer checkpoint remove'")));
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
