package io.drainer.it.history;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.checkpoint.StoreException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableCatalog;
import io.drainer.spi.TableConnection;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
            SchemaChange.class,
            CheckpointWriter.class);
    /** The methods that ask no server. */
    private static final ImmutableSet<String> LOCAL = ImmutableSet.of(
            "location",
            "close",
            "abort",
            "removal",
            "copiesAtFirstStart",
            "lacksConnections",
            "join",
            "joinsTransactions",
            "inTransaction",
            "written",
            "referenced",
            "databaseDefaults",
            "claimName",
            "toString");

    /** Those that change nothing downstream. */
    private static final ImmutableSet<String> READS = ImmutableSet.of(
            "node",
            "checkpoint",
            "revision",
            "claims",
            "lastMark",
            "requireWritable",
            "isTransactional",
            "prepare",
            "evidence");

    private record Delayed(Object target, Method method, List<Object> arguments) {}

    private final Tally tally;
    private final Runnable freeze;
    private final List<AutoCloseable> connections = new ArrayList<>();
    private Step.@Nullable Trap trap;
    private int toSkip;
    private @Nullable Runnable interlude;
    private int callsToInterlude;
    private @Nullable Delayed delayed;
    private boolean crashed;
    private boolean mayHaveWritten;
    private @Nullable Throwable failureOfFreeze;

    Calls(Tally tally, Runnable freeze) {
        this.tally = tally;
        this.freeze = freeze;
    }

    <T> T watch(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> call(target, method, arguments)));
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

    /** What went wrong in the test during a freeze is kept from the product, which might handle it. */
    void rethrowFailureOfFreeze() {
        if (failureOfFreeze != null) {
            Throwables.throwIfUnchecked(failureOfFreeze);
        }
    }

    /** Since this was last asked. Looking at a real downstream costs more than most steps do. */
    boolean mayHaveWritten() {
        boolean answer = mayHaveWritten;
        mayHaveWritten = false;
        return answer;
    }

    boolean hasCrashed() {
        return crashed;
    }

    private @Nullable Object call(Object target, Method method, Object[] arguments) throws Throwable {
        if (LOCAL.contains(method.getName())) {
            return forward(target, method, arguments);
        }
        if (crashed) {
            throw new Crash();
        }
        mayHaveWritten |=
                !(target instanceof Source || target instanceof SourceStream || READS.contains(method.getName()));
        if (interlude != null && kindOf(method) == Step.Call.COPY && callsToInterlude-- == 0) {
            tally.count(Tally.Event.WRITE_INSIDE_A_CALL_OF_THE_COPY);
            interlude.run();
        }
        Step.Mishap mishap = spring(method);
        if (mishap == null) {
            Object result = forward(target, method, arguments);
            if (delayed != null && kindOf(delayed.method()) == kindOf(method)) {
                deliver(delayed);
            }
            return result;
        }
        if (mishap == Step.Mishap.ARRIVES_LATE) {
            delayed = new Delayed(target, method, Arrays.asList(arguments));
        }
        if (mishap == Step.Mishap.FREEZE) {
            tally.count(Tally.Event.FREEZE_INSIDE_A_CALL);
            try {
                freeze.run();
            } catch (RuntimeException | AssertionError e) {
                failureOfFreeze = e;
                throw new Crash();
            }
            return forward(target, method, arguments);
        }
        boolean arrives = mishap == Step.Mishap.REPLY_LOST || mishap == Step.Mishap.CRASH_AFTER;
        if (arrives) {
            forward(target, method, arguments);
        }
        if (mishap == Step.Mishap.CRASH_BEFORE || mishap == Step.Mishap.CRASH_AFTER) {
            tally.count(Tally.Event.CRASH);
            crashed = true;
            throw new Crash();
        }
        tally.count(arrives ? Tally.Event.REPLY_LOST : Tally.Event.REQUEST_LOST);
        if (kindOf(method) == Step.Call.COMMIT) {
            tally.count(Tally.Event.COMMIT_OF_UNKNOWN_OUTCOME);
        }
        String message = mishap + " in " + method.getName();
        throw target instanceof CheckpointWriter
                ? new StoreException.Unavailable(message, null)
                : new OutageException(message, null);
    }

    private void deliver(Delayed call) throws Throwable {
        delayed = null;
        tally.count(Tally.Event.SAVE_ARRIVED_LATE);
        try {
            forward(call.target(), call.method(), call.arguments().toArray());
        } catch (StoreException | OutageException refused) {
            return;
        }
        throw new AssertionError("ORDERED SAVES: a late save has overwritten a newer one");
    }

    private Step.@Nullable Mishap spring(Method method) {
        if (trap == null || (trap.call() != Step.Call.ANY && trap.call() != kindOf(method)) || toSkip-- > 0) {
            return null;
        }
        Step.Mishap mishap = trap.mishap();
        trap = null;
        return mishap;
    }

    private static Step.Call kindOf(Method method) {
        return switch (method.getName()) {
            case "commit" -> Step.Call.COMMIT;
            case "save", "revise" -> Step.Call.SAVE;
            case "run" -> method.getDeclaringClass() == SchemaChange.class ? Step.Call.DDL : Step.Call.ANY;
            case "catalog", "snapshots" -> Step.Call.COPY;
            default ->
                method.getDeclaringClass() == TableCatalog.class
                                || method.getDeclaringClass().getPackage().equals(Snapshot.class.getPackage())
                        ? Step.Call.COPY
                        : Step.Call.ANY;
        };
    }

    @CanIgnoreReturnValue
    private @Nullable Object forward(Object target, Method method, Object[] arguments) throws Throwable {
        Object result;
        try {
            result = method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        if (!WATCHED_RESULTS.contains(method.getReturnType()) || Proxy.isProxyClass(result.getClass())) {
            return result;
        }
        if (result instanceof AutoCloseable connection) {
            connections.add(connection);
        }
        return watch(method.getReturnType(), result);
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
