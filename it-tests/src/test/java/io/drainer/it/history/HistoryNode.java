package io.drainer.it.history;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.node.Receiver;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.ddl.MySqlDialect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One node-id and its processes. Has the promises checked whenever one of them has acted. */
final class HistoryNode {
    /** Enough for a standby to watch a whole lease period, and then to start. */
    private static final int START_ATTEMPTS = 9;

    private static final int MOST_BATCHES = 1000;

    private final NodeId id;
    private final Stage stage;
    private final Filter filter;
    private final Runnable whileFrozen;
    /** Oldest first. All but the last have been replaced, or are about to be. */
    private final List<NodeProcess> processes = new ArrayList<>();

    private final Set<NodeProcess> frozen = new HashSet<>();

    private Machine machine;
    /** The owner's machine, and how far its relay log is known to reach. Null after harm that may not have shown yet. */
    private @Nullable Kept kept;

    private boolean stoppedByOverlap;

    private record Kept(Machine machine, Position received) {}

    HistoryNode(NodeId id, Stage stage, Machine machine, Runnable whileFrozen) {
        this.id = id;
        this.stage = stage;
        this.machine = machine;
        this.whileFrozen = whileFrozen;
        List<FilterSettings.TablePattern> tables = stage.wanted.get(id).stream()
                .map(table -> new FilterSettings.TablePattern(table.schema(), table.table()))
                .toList();
        this.filter = new Filter(
                new FilterSettings(List.of(), tables, List.of(), List.of(), List.of(), false, true),
                new MySqlDialect());
    }

    void work(int receives, int applies) {
        work(newest(), receives, applies);
    }

    void workOfReplaced(int receives, int applies) {
        List.copyOf(processes.subList(0, Math.max(0, processes.size() - 1)))
                .forEach(old -> work(old, receives, applies));
    }

    void set(Step.Trap trap) {
        newest().calls.set(trap);
    }

    void interleave(int skip, Runnable upstreamSteps) {
        newest().calls.interleave(skip, upstreamSteps);
    }

    void replace(Machine next) {
        boolean wasOwned = processes.stream().anyMatch(this::isOwner);
        NodeProcess standby = launch(next);
        if (start(standby, true) && wasOwned) {
            stage.tally.count(Tally.Event.TAKEOVER_FROM_A_LIVE_OWNER);
            countIfCopying(Tally.Event.TAKEOVER_DURING_COPY);
        }
    }

    /** Kills all processes but the frozen ones, whose calls are still on the stack. */
    void kill() {
        for (NodeProcess process : processes) {
            if (!frozen.contains(process)) {
                stage.tally.countIf(process.calls.lanesOverlap(), Tally.Event.KILL_WHILE_LANES_OVERLAP);
                process.kill();
            }
        }
        processes.removeIf(NodeProcess::hasEnded);
    }

    void recover() {
        kill();
        if (stage.promises.position(id).isEmpty()) {
            return;
        }
        boolean wasDown = stage.isDown(Step.Side.UPSTREAM);
        stage.setDown(Step.Side.UPSTREAM, true);
        NodeProcess process = launch(machine);
        if (start(process, false) && apply(process, MOST_BATCHES)) {
            Promises.require(
                    stage.promises.position(id).orElseThrow().equals(process.received()),
                    () -> "RECOVER: %s stopped short of %s".formatted(id, process.received()));
            stage.tally.count(Tally.Event.RECOVER);
        }
        process.stop(NodeState.STOPPED);
        processes.remove(process);
        stage.setDown(Step.Side.UPSTREAM, wasDown);
    }

    void harmRelay(Step.Harm harm, int where) {
        if (harm == Step.Harm.TEAR_TAIL) {
            kill();
        }
        if (machine.harm(id, harm, where)) {
            stage.tally.count(
                    harm == Step.Harm.LOSE_FOLDER ? Tally.Event.RELAY_FOLDER_LOST : Tally.Event.RELAY_SEGMENT_HARMED);
            kept = null;
        }
    }

    /** Lets the replaced processes do their worst, and disarms the one that is to finish. */
    void calmDown() {
        for (NodeProcess process : processes) {
            process.calls.set(null);
            process.calls.interleave(0, null);
        }
        workOfReplaced(2, 3);
        stoppedByOverlap = false;
    }

    boolean isDone() {
        return stoppedByOverlap
                || (stage.promises.position(id).filter(stage.timeline::isEnd).isPresent()
                        && !stage.promises.copy(id).isUnderWay());
    }

    private NodeProcess newest() {
        return processes.isEmpty() ? launch(machine) : Iterables.getLast(processes);
    }

    private NodeProcess launch(Machine next) {
        if (next != machine && !next.segments(id).isEmpty()) {
            stage.tally.count(Tally.Event.RELAY_STALE);
        }
        machine = next;
        NodeProcess process = new NodeProcess(id, filter, stage, next, this::freeze);
        processes.add(process);
        return process;
    }

    private void freeze(NodeProcess process) {
        stage.promises.checkAfter(id, process.lease());
        frozen.add(process);
        try {
            replace(stage.machines.get((int) stage.promises.epoch(id) / 2 % History.MACHINES));
            whileFrozen.run();
        } finally {
            frozen.remove(process);
        }
    }

    private void work(NodeProcess process, int receives, int applies) {
        if (!frozen.contains(process) && start(process, true)) {
            receive(process, receives);
            apply(process, applies);
            act(process, process::linger);
            stage.tally.countIf(process.calls.lanesOverlap(), Tally.Event.LANES_OVERLAPPED_BETWEEN_STEPS);
        }
    }

    private boolean start(NodeProcess process, boolean withUpstream) {
        for (int attempt = 0; attempt < START_ATTEMPTS && !process.hasStarted(); attempt++) {
            stage.pass(Duration.ofSeconds(1));
            if (!act(process, () -> process.start(withUpstream))) {
                return false;
            }
            if (process.hasStarted() && isOwner(process) && kept == null) {
                // It has read the whole log, so no harm is left to show.
                kept = new Kept(process.machine, process.received());
            }
        }
        return process.hasStarted();
    }

    /** A real source would wait for its next heartbeat, so a receiver that has everything is left alone. */
    private void receive(NodeProcess process, int polls) {
        for (int poll = 0; poll < polls && !stage.timeline.isEnd(process.received()); poll++) {
            AtomicReference<Receiver.Result> result = new AtomicReference<>();
            if (!act(process, () -> result.set(process.receive()))) {
                return;
            }
            if (result.get() == Receiver.Result.NO_ROOM) {
                stage.tally.count(Tally.Event.RELAY_AT_ITS_CAP);
                return;
            }
        }
    }

    /** Returns whether the relay log was applied to its end. */
    @CanIgnoreReturnValue
    private boolean apply(NodeProcess process, int batches) {
        AtomicBoolean busy = new AtomicBoolean(true);
        for (int batch = 0; batch < batches && busy.get(); batch++) {
            // Time that passed beside running writers would tell the applier that lanes are of no use.
            stage.pass(Duration.ofMillis(process.baton.hasWriters() ? 0 : 250));
            if (!act(process, () -> busy.set(process.apply()))) {
                return false;
            }
        }
        return !busy.get();
    }

    /** Runs one step of a process, and returns whether it went well. */
    @CanIgnoreReturnValue
    private boolean act(NodeProcess process, Runnable step) {
        if (process.hasEnded()) {
            return false;
        }
        boolean succeeded = false;
        try {
            step.run();
            succeeded = true;
        } catch (OutageException | StoreException.Unavailable e) {
            countOutage();
        } catch (StoreException.Fenced e) {
            Promises.require(!isOwner(process), () -> "NO NEEDLESS STOP: the owner of %s was fenced".formatted(id));
            stage.tally.count(Tally.Event.REPLACED_OWNER_FENCED);
            process.stop(NodeState.FAILED);
        } catch (DrainerException e) {
            requireExpected(process, e);
            process.stop(NodeState.FAILED);
        } catch (Calls.Crash e) {
            // Handled below, because a crash on the writer is thrown only at the next step.
        }
        process.calls.rethrowFailureOfTest();
        if (process.calls.hasCrashed() && !process.hasEnded()) {
            countIfCopying(Tally.Event.KILL_DURING_COPY);
            process.kill();
        }
        if (process.calls.mayHaveWritten()) {
            stage.promises.checkAfter(id, process.lease());
        }
        requireReceivedIsKept(process);
        processes.removeIf(NodeProcess::hasEnded);
        return succeeded && !process.hasEnded();
    }

    private void countIfCopying(Tally.Event event) {
        if (!stage.promises.copy(id).pending().isEmpty()) {
            stage.tally.count(event);
        }
    }

    private void countOutage() {
        countIfCopying(Tally.Event.OUTAGE_DURING_COPY);
        if (stage.isDown(Step.Side.UPSTREAM) != stage.isDown(Step.Side.DOWNSTREAM)) {
            stage.tally.count(
                    stage.isDown(Step.Side.UPSTREAM)
                            ? Tally.Event.STEP_FAILED_IN_UPSTREAM_OUTAGE
                            : Tally.Event.STEP_FAILED_IN_DOWNSTREAM_OUTAGE);
        }
    }

    private void requireExpected(NodeProcess process, DrainerException stop) {
        if (process.lacksUpstream() && stop.problem().startsWith("tables are still to be copied")) {
            Promises.require(
                    !stage.promises.copy(id).pending().isEmpty(),
                    () -> "NO NEEDLESS STOP: %s has nothing to copy".formatted(id));
            return;
        }
        if (stop.code() == ErrorCode.TABLE_CLAIMED && stage.isContested(id)) {
            stage.tally.count(Tally.Event.OVERLAP_STOPPED);
            stoppedByOverlap = isOwner(process);
        } else if (stop.code() != ErrorCode.RELAY_UNUSABLE || !process.machine.isFull()) {
            throw new AssertionError("NO NEEDLESS STOP: %s stopped with %s".formatted(id, stop.getMessage()), stop);
        }
    }

    private void requireReceivedIsKept(NodeProcess process) {
        if (kept != null && process.hasStarted() && isOwner(process)) {
            Promises.require(
                    kept.machine() != process.machine || process.received().covers(kept.received()),
                    () -> "RECEIVED IS KEPT: the relay log of %s went back from %s to %s"
                            .formatted(id, kept.received(), process.received()));
            kept = new Kept(process.machine, process.received());
        }
    }

    private boolean isOwner(NodeProcess process) {
        return process.lease() != null && process.lease().epoch() == stage.promises.epoch(id);
    }
}
