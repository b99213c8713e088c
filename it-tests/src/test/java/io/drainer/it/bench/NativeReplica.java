package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import io.drainer.it.fixture.MySqlServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** MySQL's own replication, with whichever number of workers is faster on the start of the backlog. */
final class NativeReplica implements Contender {
    static final String NAME = "replica";

    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Arena arena;
    private final List<Integer> choices;
    private int workers;

    NativeReplica(Arena arena, List<Integer> choices) {
        this.arena = arena;
        this.choices = choices;
        this.workers = choices.get(0);
    }

    @Override
    public String name() {
        return NAME;
    }

    int workers() {
        return workers;
    }

    @Override
    public void prepare(Workload workload) throws IOException {
        if (choices.size() == 1) {
            return;
        }
        int sample = Math.max(workload.transactions() / 20, Math.min(workload.transactions(), 1000));
        Duration best = PATIENCE;
        for (int choice : choices) {
            arena.reset(workload);
            Duration elapsed = apply(choice, arena.upstream().value("SELECT @@server_uuid") + ":1-" + sample, best);
            if (elapsed.compareTo(best) < 0) {
                best = elapsed;
                workers = choice;
            }
        }
        System.err.printf("%s: the replica is fastest with replica_parallel_workers = %d%n", workload.name(), workers);
    }

    @Override
    public Timing catchUp() {
        return Timing.of(apply(workers, arena.upstream().gtidExecuted(), PATIENCE));
    }

    /** Returns once the transactions are applied, or the limit has passed. */
    private Duration apply(int workerCount, String gtids, Duration limit) {
        configure(arena, workerCount);
        MySqlServer replica = arena.downstream();
        Stopwatch watch = Stopwatch.createStarted();
        replica.execute("START REPLICA");
        while (replica.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)", gtids) != 0
                && watch.elapsed().compareTo(limit) < 0) {
            requireRunning(replica);
        }
        return watch.elapsed();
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
