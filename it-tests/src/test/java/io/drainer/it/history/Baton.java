package io.drainer.it.history;

import static java.util.Comparator.comparingLong;

import io.drainer.engine.apply.Writers;
import io.drainer.model.error.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one process, of which only the one that holds the baton runs. It passes the baton on whenever it waits, and
 * the seed decides how long each wait takes and who comes next, so a seed replays exactly.
 *
 * <p>Whoever steps the process plays its applier. Between two steps the writers stay where they are, in the middle of their
 * transactions, while the history goes on.
 */
public final class Baton implements Writers {
    private static final Executor THREADS = Executors.newCachedThreadPool(Tasks.daemons("simulated-writer-%d"));
    private static final long NEVER = Long.MAX_VALUE;
    private static final Duration THREAD_START = Duration.ofMillis(1);

    /** One pause in so many is {@link #STALL} times as long as usual. */
    private static final int PAUSES_PER_STALL = 40;

    private static final int STALL = 30;
    private static final int WAITS_PER_EARLY_TIMEOUT = 40;

    /** The applier or a writer, with what it is waiting for. */
    private static final class Runner {
        final Semaphore turn = new Semaphore(0);

        /** That of a writer which has not started yet. */
        @Nullable
        Runnable task;

        BooleanSupplier condition = () -> false;
        long deadline;
        boolean outdated;
    }

    private final Random random;
    private final Consumer<Duration> clock;
    private final Runner applier = new Runner();
    private final List<Runner> runners = new ArrayList<>(List.of(applier));
    private Runner holder = applier;

    /** In nanoseconds, and only while this process runs. */
    private long now;

    /** {@code clock} is told of the time that passes. */
    Baton(Random random, Consumer<Duration> clock) {
        this.random = random;
        this.clock = clock;
    }

    boolean hasWriters() {
        return runners.size() > 1;
    }

    boolean isWithWriter() {
        return holder != applier;
    }

    /** Takes note of the writers that there are now. */
    void outdateWriters() {
        runners.forEach(runner -> runner.outdated = runner != applier);
    }

    boolean isWithOutdatedWriter() {
        return holder.outdated;
    }

    /** Keeps the baton, since the caller may hold a monitor. */
    @Override
    public void execute(Runnable task) {
        Runner writer = new Runner();
        writer.task = task;
        writer.deadline = now + about(THREAD_START);
        runners.add(writer);
    }

    @Override
    public void await(CompletableFuture<?> work) {
        awaitThat(work::isDone);
    }

    @Override
    public boolean await(CompletableFuture<?> work, Duration timeout) {
        return awaitThat(work::isDone, random.nextInt(WAITS_PER_EARLY_TIMEOUT) == 0 ? Duration.ZERO : timeout);
    }

    /** Lets the others run for about so long, and now and then for much longer. */
    public void pause(Duration usual) {
        waitFor(() -> false, now + about(usual));
    }

    /** Only the applier is told of a hang. It ends the process, and so the waits of the writers. */
    public void awaitThat(BooleanSupplier condition) {
        waitFor(condition, NEVER);
        Promises.require(
                condition.getAsBoolean(), () -> "NEVER HANGS: the applier and its writers wait for each other");
    }

    /** Returns whether the condition holds. */
    public boolean awaitThat(BooleanSupplier condition, Duration timeout) {
        waitFor(condition, now + timeout.toNanos());
        return condition.getAsBoolean();
    }

    private long about(Duration usual) {
        return random.nextLong(2 * usual.toNanos()) * (random.nextInt(PAUSES_PER_STALL) == 0 ? STALL : 1);
    }

    private void waitFor(BooleanSupplier condition, long deadline) {
        Runner self = holder;
        self.condition = condition;
        self.deadline = deadline;
        Runner next = next();
        if (next != self) {
            passTo(next);
            self.turn.acquireUninterruptibly();
        }
    }

    /** Any that can go on, or else the one whose time comes first, or else the applier. */
    private Runner next() {
        List<Runner> ready = new ArrayList<>();
        for (Runner runner : runners) {
            if (runner.deadline <= now || runner.condition.getAsBoolean()) {
                ready.add(runner);
            }
        }
        if (!ready.isEmpty()) {
            return ready.get(random.nextInt(ready.size()));
        }
        Runner first = Collections.min(runners, comparingLong(runner -> runner.deadline));
        if (first.deadline == NEVER) {
            return applier;
        }
        clock.accept(Duration.ofNanos(first.deadline - now));
        now = first.deadline;
        return first;
    }

    private void passTo(Runner next) {
        holder = next;
        Runnable task = next.task;
        if (task == null) {
            next.turn.release();
            return;
        }
        next.task = null;
        THREADS.execute(() -> {
            try {
                task.run();
            } finally {
                runners.remove(next);
                passTo(next());
            }
        });
    }
}
