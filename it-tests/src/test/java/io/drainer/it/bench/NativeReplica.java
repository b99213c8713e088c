package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Joiner;
import com.google.common.base.Stopwatch;
import io.drainer.it.fixture.MySqlServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** MySQL's own replication, with whichever number of workers is faster on the start of the backlog. */
final class NativeReplica implements Contender {
    static final String NAME = "replica";

    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Arena arena;
    private final List<Integer> choices;
    private int workers;

    /** With no choices, it has its own. */
    NativeReplica(Arena arena, List<Integer> choices) {
        this.arena = arena;
        this.choices = choices;
    }

    /**
     * With 0, one thread applies everything, and saves the hand-over to a worker that 1 pays for. More than 16 only help
     * while they wait for a disk, and none helps with a single transaction.
     */
    private static List<Integer> usualChoices(Workload workload) {
        if (workload.transactions() == 1) {
            return List.of(0);
        }
        return workload.cold() ? List.of(32, 64, 16) : List.of(16, 0, 4);
    }

    @Override
    public String name() {
        return NAME;
    }

    int workers() {
        return workers;
    }

    /** The outcome of the trial stays with the backlog, for later runs of the benchmark. */
    @Override
    public void prepare(Workload workload) throws Exception {
        List<Integer> counts = choices.isEmpty() ? usualChoices(workload) : choices;
        if (counts.size() == 1) {
            workers = counts.get(0);
            return;
        }
        Path outcome = arena.prepare(workload)
                .resolve("workers-" + arena.durability() + "-" + Joiner.on('-').join(counts));
        if (!Files.exists(outcome)) {
            Files.writeString(outcome, Integer.toString(fastest(workload, counts)));
        }
        workers = Integer.parseInt(Files.readString(outcome));
    }

    private int fastest(Workload workload, List<Integer> counts) throws Exception {
        // A part of a cold backlog would say little, because the pool has to fill before pages are evicted.
        int sample = workload.cold()
                ? workload.transactions()
                : Math.max(workload.transactions() / 20, Math.min(workload.transactions(), 4000));
        int fastest = counts.get(0);
        Duration best = PATIENCE;
        for (int count : counts) {
            arena.reset(workload);
            Duration elapsed = apply(count, arena.upstream().value("SELECT @@server_uuid") + ":1-" + sample, best)
                    .elapsed();
            System.err.printf(
                    "%s, %s, trial: replica_parallel_workers = %d takes %s%.2f s for %,d transactions%n",
                    workload.name(),
                    arena.durability(),
                    count,
                    elapsed.compareTo(best) < 0 ? "" : "at least ",
                    elapsed.toMillis() / 1e3,
                    sample);
            if (elapsed.compareTo(best) < 0) {
                best = elapsed;
                fastest = count;
            }
        }
        return fastest;
    }

    @Override
    public Timing catchUp() throws Exception {
        return apply(workers, arena.upstream().gtidExecuted(), PATIENCE);
    }

    /** Returns once the transactions are applied, or the limit has passed. */
    private Timing apply(int workerCount, String gtids, Duration limit) throws Exception {
        configure(arena, workerCount);
        MySqlServer replica = arena.downstream();
        return arena.timed(() -> {
            Stopwatch watch = Stopwatch.createStarted();
            replica.execute("START REPLICA");
            while (replica.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)", gtids) != 0
                    && watch.elapsed().compareTo(limit) < 0) {
                requireRunning(replica);
            }
            return Timing.of(watch.elapsed());
        });
    }

    static void requireRunning(MySqlServer replica) {
        List<String> status = replica.rows("SHOW REPLICA STATUS").get(0);
        // Replica_IO_Running and Replica_SQL_Running.
        checkState(!status.subList(10, 12).contains("No"), "The replica stopped: %s", status);
    }

    static void configure(Arena arena, int workerCount) {
        arena.downstream()
                .execute(
                        "SET GLOBAL replica_parallel_workers = " + workerCount,
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_AUTO_POSITION = 1"
                                .formatted(MySqlServer.HOST, arena.upstream().port(), MySqlServer.USER));
    }
}
