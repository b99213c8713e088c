package io.drainer.it.history;

import com.google.common.collect.ImmutableSet;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableCatalog;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.Snapshot;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One call of a process to its source, sink or store. */
final class Invocation {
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
            "first",
            "shareAhead",
            "equals",
            "hashCode",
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

    final Object target;
    final Method method;
    final boolean onFurtherLane;
    private final Object[] arguments;

    Invocation(Object target, Method method, Object[] arguments, boolean onFurtherLane) {
        this.target = target;
        this.method = method;
        this.arguments = arguments;
        this.onFurtherLane = onFurtherLane;
    }

    static boolean opensLane(Method method) {
        return method.getDeclaringClass() == Lanes.class && method.getName().equals("open");
    }

    boolean beginsSession() {
        return target instanceof TableSink && method.getName().equals("connect");
    }

    boolean isLocal() {
        return LOCAL.contains(method.getName());
    }

    boolean mayWrite() {
        return !(target instanceof Source || target instanceof SourceStream || READS.contains(method.getName()));
    }

    /** Rows take so much longer than all else that the applier gets ahead of its writers, as with a cold table. */
    Duration usualTime() {
        return target instanceof LaneWrite
                ? Duration.ofMillis(method.getName().equals("runAhead") ? 15 : 2)
                : Duration.ofNanos(300_000);
    }

    boolean isOf(Step.Call wanted) {
        return switch (wanted) {
            case ANY -> true;
            case FURTHER_LANE -> onFurtherLane;
            case COMMIT_OF_A_FURTHER_LANE -> onFurtherLane && kind() == Step.Call.COMMIT;
            case COMMIT, SAVE, DDL, COPY -> kind() == wanted;
        };
    }

    Step.Call kind() {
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

    @Nullable
    Object proceed() throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
