package io.drainer.it.exact;

import com.google.common.collect.MapMaker;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.Revision;
import io.drainer.spi.Lane;
import io.drainer.spi.LaneWrite;
import io.drainer.spi.Lanes;
import io.drainer.spi.SchemaChange;
import io.drainer.spi.TableConnection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stands between a node and its store and sink, and ends the node right before or after a call that writes. */
final class Crashes {
    private static final Set<Class<?>> WATCHED = Set.of(
            TableConnection.class,
            TableConnection.Write.class,
            SchemaChange.class,
            Lanes.class,
            Lane.class,
            LaneWrite.class);
    private static final Set<String> WRITING =
            Set.of("save", "revise", "claim", "release", "run", "runAhead", "runInTurn", "commit");

    /** A step has one name, whether or not it is taken on a lane. */
    private static final Map<String, String> SYNONYMS =
            Map.of("LaneWrite.runAhead", "Write.run", "Lane.commit", "TableConnection.commit");

    /** The sink has to get its own lanes and writes back, and not what stands in for them. */
    private final Map<Object, Object> targets = new MapMaker().weakKeys().makeMap();

    private final Predicate<String> crashesAt;
    private volatile @Nullable Crash crash;

    /** The end of a process. Its message is the step, such as "after SchemaChange.run". */
    static final class Crash extends RuntimeException {
        Crash(String step) {
            super(step);
        }
    }

    Crashes(Predicate<String> crashesAt) {
        this.crashesAt = crashesAt;
    }

    /** Picks one step by its number, counted from 0. */
    static Predicate<String> atStep(int number) {
        AtomicInteger passed = new AtomicInteger();
        return step -> passed.getAndIncrement() == number;
    }

    /** Picks a step when it comes for the second time. */
    static Predicate<String> atSecond(String step) {
        return Predicate.<String>isEqual(step).and(atStep(1));
    }

    <T> T watch(Class<T> type, Object target) {
        T watched = Reflection.newProxy(type, new AbstractInvocationHandler() {
            @Override
            protected @Nullable Object handleInvocation(Object proxy, Method method, @Nullable Object[] arguments)
                    throws Throwable {
                // Each session begins with a save that changes nothing. A crash there would hide the step after it.
                if (crash == null
                        && method.getName().equals("revise")
                        && ((Revision) arguments[1]).checkpoint().equals(arguments[2])) {
                    return call(target, method, arguments);
                }
                pass("before", type, method);
                Object result = call(target, method, arguments);
                pass("after", type, method);
                if (result instanceof Optional<?> found && found.orElse(null) instanceof Lanes lanes) {
                    return Optional.of(watch(Lanes.class, lanes));
                }
                return WATCHED.contains(method.getReturnType()) ? watch(method.getReturnType(), result) : result;
            }
        });
        targets.put(watched, target);
        return watched;
    }

    private @Nullable Object unwatched(@Nullable Object argument) {
        if (argument instanceof List<?> list && list.stream().anyMatch(LaneWrite.class::isInstance)) {
            return list.stream().map(this::unwatched).toList();
        }
        return argument instanceof Lane || argument instanceof LaneWrite ? targets.get(argument) : argument;
    }

    private Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(
                    target, Arrays.stream(arguments).map(this::unwatched).toArray());
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** A dead process cleans nothing up, so once it has crashed, every write fails. */
    private synchronized void pass(String when, Class<?> type, Method method) {
        if (!WRITING.contains(method.getName())) {
            return;
        }
        String call = type.getSimpleName() + "." + method.getName();
        String step = when + " " + SYNONYMS.getOrDefault(call, call);
        if (crash == null && crashesAt.test(step)) {
            crash = new Crash(step);
        }
        if (crash != null) {
            throw crash;
        }
    }
}
