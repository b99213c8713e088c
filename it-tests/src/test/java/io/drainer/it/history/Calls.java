package io.drainer.it.history;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableConnection;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stands between one process and its source, sink and store, real or not, so that any call can meet a mishap. */
final class Calls {
    /** Unwinds a process that has died. It is an Error so that no handler of the product gets to run. */
    static final class Crash extends Error {
        Crash() {
            super(null, null, false, false);
        }
    }

    private static final ImmutableSet<Class<?>> WATCHED_RESULTS = ImmutableSet.of(
            SourceStream.class,
            UpstreamCatalog.class,
            Snapshots.class,
            Snapshot.class,
            TargetCatalog.class,
            TableConnection.class,
            TableConnection.Write.class,
            Lane.class,
            LaneWrite.class,
            SchemaChange.class,
            CheckpointWriter.class);
    private final Tally tally;
    private final Baton baton;
    private final boolean blocksForReal;
    private final Runnable check;
    private final Runnable freeze;
    private final List<AutoCloseable> connections = new ArrayList<>();
    private @Nullable LaneWatch lanes;
    private Step.@Nullable Trap trap;
    private int toSkip;
    private @Nullable Runnable interlude;
    private int callsToInterlude;
    private @Nullable Invocation delayed;
    private boolean crashed;
    private boolean mayHaveWritten;
    private @Nullable Throwable failureOfTest;

    /** {@code check} has the promises checked, which is done after every commit and every save. */
    Calls(Stage stage, Baton baton, Runnable check, Runnable freeze) {
        this.tally = stage.tally;
        this.baton = baton;
        this.blocksForReal = stage.downstream.blocksForReal();
        this.check = check;
        this.freeze = freeze;
    }

    <T> T watch(Class<T> type, Object target) {
        return new Watched(this, target, false).as(type);
    }

    void set(Step.@Nullable Trap next) {
        trap = next;
        toSkip = next == null ? 0 : next.skip();
    }

    /** Has something else happen inside the call of the copy that follows {@code skip} others. */
    void interleave(int skip, @Nullable Runnable next) {
        interlude = next;
        callsToInterlude = skip;
    }

    /** What the test has found inside a call is kept from the product, which might handle it or lose it on a writer. */
    void rethrowFailureOfTest() {
        if (failureOfTest != null) {
            Throwables.throwIfUnchecked(failureOfTest);
        }
    }

    /** Since this was last asked. Looking at a real downstream costs more than most steps do. */
    boolean mayHaveWritten() {
        boolean answer = mayHaveWritten;
        mayHaveWritten = false;
        return answer;
    }

    boolean lanesOverlap() {
        return lanes != null && baton.hasWriters() && lanes.busyLanes() >= 2;
    }

    boolean hasCrashed() {
        return crashed;
    }

    /** From now on no thread of the process reaches a server. */
    void crash() {
        crashed = true;
    }

    private Crash crashBecauseOf(Throwable failure) {
        if (failureOfTest == null) {
            failureOfTest = failure;
        }
        crash();
        return new Crash();
    }

    @Nullable
    Object make(Invocation call) throws Throwable {
        try {
            if (call.isLocal()) {
                return forward(call);
            }
            // A real server would keep others waiting for the checkpoint's row, with the baton in their hands.
            travel(call, !(blocksForReal && call.isOf(Step.Call.COMMIT)));
            Object result = meetMishap(call);
            travel(call, !blocksForReal);
            return result;
        } catch (AssertionError e) {
            throw crashBecauseOf(e);
        }
    }

    /** While a request or a reply is on its way, the other threads go on, and the process may die. */
    private void travel(Invocation call, boolean takesTime) {
        if (takesTime && !crashed) {
            baton.pause(call.usualTime());
        }
        if (crashed) {
            throw new Crash();
        }
    }

    private @Nullable Object meetMishap(Invocation call) throws Throwable {
        if (interlude != null && call.isOf(Step.Call.COPY) && callsToInterlude-- == 0) {
            tally.count(Tally.Event.WRITE_INSIDE_A_CALL_OF_THE_COPY);
            interlude.run();
        }
        Step.Mishap mishap = spring(call);
        if (mishap == null) {
            Object result = send(call);
            if (delayed != null && delayed.kind() == call.kind()) {
                deliver(delayed);
            }
            return result;
        }
        tally.countMishap(mishap, call);
        if (mishap == Step.Mishap.ARRIVES_LATE) {
            delayed = call;
        }
        if (mishap == Step.Mishap.FREEZE) {
            try {
                freeze.run();
            } catch (RuntimeException e) {
                throw crashBecauseOf(e);
            }
            return send(call);
        }
        if (mishap == Step.Mishap.REPLY_LOST || mishap == Step.Mishap.CRASH_AFTER) {
            send(call);
        }
        if (mishap == Step.Mishap.CRASH_BEFORE || mishap == Step.Mishap.CRASH_AFTER) {
            crash();
            throw new Crash();
        }
        String message = mishap + " in " + call.method.getName();
        throw call.target instanceof CheckpointWriter
                ? new StoreException.Unavailable(message, null)
                : new OutageException(message, null);
    }

    private void deliver(Invocation call) throws Throwable {
        delayed = null;
        tally.count(Tally.Event.SAVE_ARRIVED_LATE);
        try {
            forward(call);
        } catch (StoreException | OutageException refused) {
            return;
        }
        throw new AssertionError("ORDERED SAVES: a late save has overwritten a newer one");
    }

    private Step.@Nullable Mishap spring(Invocation call) {
        if (trap == null || !call.isOf(trap.call()) || toSkip-- > 0) {
            return null;
        }
        Step.Mishap mishap = trap.mishap();
        trap = null;
        return mishap;
    }

    @CanIgnoreReturnValue
    private @Nullable Object send(Invocation call) throws Throwable {
        if (call.beginsSession()) {
            baton.outdateWriters();
        }
        // Its save would race with the new session's, and the loser would be refused, so that nothing else shows this.
        Promises.require(
                !baton.isWithOutdatedWriter() || Invocation.opensLane(call.method),
                () -> "IN TURN: a batch of a dropped session is still at work beside the next session");
        mayHaveWritten |= call.mayWrite();
        Object result = forward(call);
        if (call.isOf(Step.Call.COMMIT) || (call.isOf(Step.Call.SAVE) && call.target instanceof CheckpointStore)) {
            mayHaveWritten = false;
            check.run();
        }
        return result;
    }

    @CanIgnoreReturnValue
    private @Nullable Object forward(Invocation call) throws Throwable {
        Object result = call.proceed();
        if (result instanceof Optional<?> optional && optional.orElse(null) instanceof Lanes offered) {
            lanes = new LaneWatch(offered, tally);
            return Optional.of(watch(Lanes.class, lanes));
        }
        if (!WATCHED_RESULTS.contains(call.method.getReturnType())) {
            return result;
        }
        if (result instanceof AutoCloseable connection) {
            connections.add(connection instanceof Lane lane && call.target instanceof Lanes ? lane::abort : connection);
        }
        return new Watched(this, result, call.onFurtherLane).as(call.method.getReturnType());
    }

    /** As the system does when a process ends, for those too that the process never learnt of. */
    void closeConnections() {
        for (AutoCloseable connection : connections) {
            try {
                connection.close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
