package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.it.fixture.Queries;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** What is measured on a node that has caught up. */
record LiveMeasurements(Arena arena, DrainerRun drainer, Workloads sizes) {
    private static final int PER_SECOND = 500;
    private static final long POLL_NANOS = 500_000;

    /** In milliseconds. */
    record Delay(double median, double p99, double max) {
        static final Comparator<Delay> BY_P99 = Comparator.comparingDouble(Delay::p99);

        /** The run whose p99 is in the middle. */
        static Delay middle(List<Delay> runs) {
            return runs.stream().sorted(BY_P99).toList().get(runs.size() / 2);
        }

        /** The run in the middle, and also the worst, because a stall need not come in every run. */
        static String summarize(List<Delay> runs) {
            Delay worst = Collections.max(runs, BY_P99);
            return runs.size() == 1
                    ? worst.toString()
                    : "%s; the worst of %d runs: %s".formatted(middle(runs), runs.size(), worst);
        }

        @Override
        public String toString() {
            return "median %.1f ms, p99 %.1f ms, at most %.1f ms".formatted(median, p99, max);
        }
    }

    private interface Check {
        void run() throws IOException;
    }

    Delay drainerDelay() throws IOException, InterruptedException, SQLException {
        prepareDrainer();
        reset();
        try (Launched process = drainer.launch(drainer.node(), "run")) {
            return delay(DrainerRun.NAME, process::requireAlive);
        }
    }

    Delay replicaDelay(int workers) throws IOException, SQLException {
        reset();
        NativeReplica.configure(arena, workers);
        arena.downstream().execute("START REPLICA");
        return delay("replica, workers = " + workers, () -> NativeReplica.requireRunning(arena.downstream()));
    }

    /** The share of one core that a node uses while nothing happens. */
    double idleCpu() throws IOException, InterruptedException {
        reset();
        try (Launched process = drainer.launch(drainer.node(), "run")) {
            awaitFirstRow(process::requireAlive);
            // Until the compiler has finished with the start.
            Thread.sleep(sizes.scaled(10_000));
            Duration before = process.cpu();
            int millis = sizes.scaled(30_000);
            Thread.sleep(millis);
            process.requireAlive();
            return (double) process.cpu().minus(before).toMillis() / millis;
        }
    }

    /** Or the launcher would archive its classes during the second run, and the sync of that file stalls the downstream. */
    private void prepareDrainer() throws IOException, InterruptedException {
        arena.choose(Workloads.live(), Durability.DURABLE);
        drainer.prepare(Workloads.live());
    }

    private void reset() throws IOException {
        arena.choose(Workloads.live(), Durability.DURABLE);
        arena.reset(Workloads.live());
        arena.unload();
    }

    private void awaitFirstRow(Check alive) throws IOException {
        arena.upstream().execute(insert(0));
        while (arena.downstream().number("SELECT COUNT(*) FROM bench.t") == 0) {
            alive.run();
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
    }

    private static String insert(int id) {
        return "INSERT INTO bench.t VALUES (%d, %s)".formatted(id, Workloads.columns(Integer.toString(id)));
    }

    private Delay delay(String contender, Check alive) throws IOException, SQLException {
        awaitFirstRow(alive);
        int warmUp = sizes.scaled(5 * PER_SECOND);
        int count = warmUp + sizes.scaled(10 * PER_SECOND);
        CompletableFuture<long[]> writer =
                CompletableFuture.supplyAsync(() -> write(count), task -> new Thread(task, "writer").start());
        long[] seen = watch(count, writer, alive);
        long[] committed = writer.join();
        double rate = (count - 1 - warmUp) * 1e9 / (committed[count - 1] - committed[warmUp]);
        checkState(
                rate > 0.95 * PER_SECOND,
                "Beside %s, the upstream reached only %s transactions a second",
                contender,
                (long) rate);
        arena.upstreamChanged();
        arena.requireEqualData(contender);
        double[] millis = IntStream.range(warmUp, count)
                .mapToDouble(index -> Math.max(0, seen[index] - committed[index]) / 1e6)
                .sorted()
                .toArray();
        Delay delay = new Delay(millis[millis.length / 2], millis[millis.length * 99 / 100], millis[millis.length - 1]);
        System.err.printf("delay: %s: %s%n", contender, delay);
        return delay;
    }

    /** Returns when each commit was acknowledged. */
    private long[] write(int count) {
        long[] committed = new long[count];
        try (Connection connection = arena.upstream().connect();
                Statement statement = connection.createStatement()) {
            long start = System.nanoTime();
            for (int index = 0; index < count; index++) {
                LockSupport.parkNanos(start + index * 1_000_000_000L / PER_SECOND - System.nanoTime());
                statement.execute(insert(index + 1));
                committed[index] = System.nanoTime();
            }
        } catch (SQLException e) {
            throw new IllegalStateException("An insert failed", e);
        }
        return committed;
    }

    /** Returns when each row was first seen downstream. */
    private long[] watch(int count, CompletableFuture<?> writer, Check alive) throws IOException, SQLException {
        long[] seen = new long[count];
        try (Connection connection = arena.downstream().connect()) {
            for (int visible = 0, idlePolls = 0; visible < count && !writer.isCompletedExceptionally(); ) {
                int newest = Queries.list(connection, "SELECT MAX(id) FROM bench.t", row -> row.getInt(1))
                        .get(0);
                Arrays.fill(seen, visible, newest, System.nanoTime());
                idlePolls = newest == visible ? idlePolls + 1 : 0;
                if (idlePolls % 1000 == 999) {
                    alive.run();
                }
                visible = newest;
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
        return seen;
    }
}
