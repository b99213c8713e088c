package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Futures;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.bench.Contender.Timing;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The two servers. The upstream holds one workload's backlog, and the downstream can be put back to the state before it. */
final class Arena implements AutoCloseable {
    private static final String[] SIZES = {
        "--innodb-buffer-pool-size=1G",
        "--loose-innodb-redo-log-capacity=1G",
        "--innodb-log-buffer-size=64M",
        "--loose-innodb-log-writer-threads=OFF",
        "--innodb-buffer-pool-load-at-startup=OFF"
    };

    private final Path folder;
    private final DataFolder upstream;
    private @Nullable DataFolder downstream;
    private @Nullable SlowReads slowReads;
    private Durability durability = Durability.DURABLE;
    private @Nullable Workload loaded;
    private List<List<String>> expected = List.of();

    /** Backlogs are kept in the folder, for later runs of the benchmark. */
    Arena(Path folder) {
        this.folder = folder;
        upstream = DataFolder.of(startUpstream());
    }

    /** Sets up the kind of downstream that the workload needs. It keeps its port until the next call. */
    void choose(Workload workload, Durability durability) throws IOException {
        this.durability = durability;
        if (downstream != null && workload.cold() == (slowReads != null)) {
            return;
        }
        closeDownstream();
        MySqlServer.Builder builder = durable(ServerKind.MYSQL);
        slowReads = workload.cold() ? new SlowReads(folder.resolve("slow-reads")) : null;
        if (slowReads != null) {
            builder.options("--innodb-buffer-pool-size=64M").environment(slowReads.environment());
        }
        downstream = DataFolder.of(builder.start());
    }

    Durability durability() {
        return durability;
    }

    /** A downstream as one would run it. MySQL 5.7 has two files of redo log, and MariaDB one. */
    static MySqlServer.Builder durable(ServerKind kind) {
        return MySqlServer.builder(kind)
                .options(SIZES)
                .options(
                        switch (kind) {
                            case MYSQL -> "--skip-replica-start";
                            case MYSQL_5_7 -> "--innodb-log-file-size=512M";
                            case MARIADB -> "--innodb-log-file-size=1G";
                        })
                .options(
                        "--server-id=2",
                        // The default of MySQL 8.4 and MariaDB, but not of 5.7.
                        "--loose-innodb-change-buffering=none",
                        "--innodb-flush-log-at-trx-commit=1",
                        "--sync-binlog=1",
                        "--innodb-flush-method=O_DIRECT",
                        "--innodb-use-native-aio=ON");
    }

    private static MySqlServer startUpstream() {
        return MySqlServer.builder()
                .options(SIZES)
                .options(
                        "--server-id=1",
                        "--innodb-flush-log-at-trx-commit=0",
                        "--innodb-doublewrite=OFF",
                        // What lets a replica use its workers. From 8.4 on there is no other way.
                        "--loose-binlog-transaction-dependency-tracking=WRITESET")
                .start();
    }

    MySqlServer upstream() {
        return upstream.server();
    }

    MySqlServer downstream() {
        return downstream.server();
    }

    /** For the launcher. */
    Path classCache(String installation) {
        return folder.resolve("classes").resolve(installation);
    }

    /** For files that last until the next run. */
    Path scratch() {
        return folder.resolve("run");
    }

    /** Where a workload's data is kept. Generates it the first time. */
    @CanIgnoreReturnValue
    Path prepare(Workload workload) throws IOException {
        Path images = folder.resolve(workload.key() + "-" + upstream().value("SELECT @@version"));
        if (!Files.exists(images)) {
            System.err.printf("%s: generating %,d changes%n", workload.name(), workload.changes());
            Path draft = folder.resolve("draft");
            DataFolder.delete(draft);
            Files.createDirectories(draft);
            try (MySqlServer server = startUpstream()) {
                DataFolder data = DataFolder.of(server);
                workload.createTables(server);
                data.saveAs(draft.resolve("before"));
                // So that a downstream chooses a uuid of its own.
                Files.delete(draft.resolve("before/auto.cnf"));
                server.start();
                workload.writeBacklog(server);
                data.saveAs(draft.resolve("after"));
            }
            Files.move(draft, images);
        }
        return images;
    }

    /**
     * Gives the upstream the whole backlog, and the downstream none of it. Unless the workload is cold, the downstream has
     * its rows in the buffer pool.
     */
    void reset(Workload workload) throws IOException {
        Path images = prepare(workload);
        // It may still be flushing.
        downstream().kill();
        Future<?> upstreamReady = Futures.submit(
                () -> {
                    load(workload, images);
                    return null;
                },
                task -> new Thread(task, "upstream").start());
        DataFolder.delete(scratch());
        downstream.restore(images.resolve("before"));
        durability.applyTo(downstream());
        if (!workload.cold()) {
            var unused = checksums(downstream());
        }
        Futures.getUnchecked(upstreamReady);
    }

    private void load(Workload workload, Path images) throws IOException {
        if (!workload.equals(loaded)) {
            upstream.restore(images.resolve("after"));
            loaded = workload;
            upstreamChanged();
        }
    }

    /** Runs what a contender times, and adds the downstream's share to the result. Only here is a cold disk slow. */
    Timing timed(Callable<Timing> work) throws Exception {
        if (slowReads != null) {
            slowReads.switchOn(downstream());
        }
        Duration before = downstream.cpu();
        Timing timing = work.call();
        Duration cpu = downstream.cpu().minus(before);
        return timing.withDownstream(cpu, slowReads == null ? 0 : slowReads.switchOff(downstream()));
    }

    /** Makes the next {@link #reset} restore the upstream too. */
    void unload() {
        loaded = null;
    }

    void upstreamChanged() {
        expected = checksums(upstream());
    }

    void requireEqualData(String contender) {
        checkState(
                checksums(downstream()).equals(expected),
                "After %s, the downstream differs from the upstream",
                contender);
    }

    static List<List<String>> checksums(MySqlServer server) {
        List<String> tables = server.column(
                "SELECT CONCAT('bench.', table_name) FROM information_schema.tables WHERE table_schema = 'bench' ORDER BY 1");
        return server.rows("CHECKSUM TABLE " + String.join(", ", tables));
    }

    @Override
    public void close() {
        upstream().close();
        closeDownstream();
    }

    private void closeDownstream() {
        if (downstream != null) {
            downstream().close();
        }
    }
}
