package io.drainer.engine.verify;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.engine.verify.lag.Patience;
import io.drainer.engine.verify.lag.Unsettled;
import io.drainer.engine.verify.rows.RowReport;
import io.drainer.engine.verify.rows.Servers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares all of a node's tables, several at once and the largest first. */
public final class Verifier {
    private final Verification job;
    private final ProgressBar progress;
    private final AtomicReference<VerifiedTables> inventory;
    private final Queue<VerifiedTables.Pair> waiting;
    private final int total;
    private final AtomicInteger finished = new AtomicInteger();

    /** Once a server refuses connections, the tables that are left do not each wait for it. */
    private volatile @Nullable String outage;

    private Verifier(
            Verification job, ProgressBar progress, VerifiedTables inventory, List<VerifiedTables.Pair> pairs) {
        this.job = job;
        this.progress = progress;
        this.inventory = new AtomicReference<>(inventory);
        waiting = pairs.stream()
                .sorted(Comparator.comparingLong(VerifiedTables.Pair::estimate).reversed())
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        total = pairs.size();
        pairs.forEach(pair -> progress.expect(pair.estimate()));
    }

    /**
     * Returns a report for each table, by name.
     *
     * @throws DrainerException if there is nothing to compare, or the node has no consistent downstream yet
     */
    public static List<TableReport> run(Verification job, ProgressBar progress) {
        NodeWatch node = job.node();
        node.requireReplica();
        VerifiedTables inventory;
        try (Servers servers = new Servers(job.upstream(), job.downstream())) {
            inventory = new VerifiedTables(servers, job.filter());
        }
        List<TableReport> reports = new Verifier(
                        job,
                        progress,
                        inventory,
                        choose(job, inventory.pairs(node.id(), node.store().claims())))
                .compareAll();
        if (reports.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.CHECK_FAILED,
                    "node %s has no table to compare".formatted(node.id()),
                    "correct its filters, or grant the upstream's account SELECT, without which it sees no table");
        }
        // A copy that began meanwhile would have looked like a difference.
        node.requireReplica();
        return reports;
    }

    private static List<VerifiedTables.Pair> choose(Verification job, List<VerifiedTables.Pair> pairs) {
        Set<VerifiedTables.Pair> chosen = new LinkedHashSet<>(job.only().isEmpty() ? pairs : List.of());
        for (String name : job.only()) {
            List<VerifiedTables.Pair> named = pairs.stream()
                    .filter(pair -> Stream.concat(Stream.of(pair.target()), pair.sources().stream())
                            .anyMatch(table -> table.toString().equals(name)))
                    .toList();
            if (named.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.CHECK_FAILED,
                        "%s is not a table of node %s"
                                .formatted(name, job.node().id()),
                        "write it as database.table, with the letter case that 'drainer status' shows");
            }
            chosen.addAll(named);
        }
        return List.copyOf(chosen);
    }

    private List<TableReport> compareAll() {
        ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
                .setNameFormat("verify-%d")
                .setDaemon(true)
                .build());
        try {
            List<CompletableFuture<List<TableReport>>> workers = Stream.generate(
                            () -> CompletableFuture.supplyAsync(() -> new Worker().work(), threads))
                    .limit(Math.min(job.threads(), total))
                    .toList();
            return workers.stream()
                    .flatMap(worker -> Tasks.join(worker).stream())
                    .sorted(Comparator.comparing(TableReport::table))
                    .toList();

        } finally {
            waiting.clear();
            threads.shutdown();
        }
    }

    private final class Worker {
        private @Nullable Servers servers;

        List<TableReport> work() {
            List<TableReport> reports = new ArrayList<>();
            try {
                for (VerifiedTables.Pair pair = waiting.poll(); pair != null; pair = waiting.poll()) {
                    Optional<TableReport> report = compare(pair);
                    report.ifPresent(reports::add);
                    progress.expect(report.map(TableReport::rows).orElse(0L) - pair.estimate());
                    progress.note("%d of %d tables".formatted(finished.incrementAndGet(), total));
                }
                return reports;
            } finally {
                disconnect();
            }
        }

        private Optional<TableReport> compare(VerifiedTables.Pair pair) {
            Patience redefinitions = new Patience(job.node(), job.patience());
            Patience outages = new Patience(job.node(), Duration.ZERO);
            for (String down = outage; ; down = outage) {
                if (down != null) {
                    return unsettled(pair, down);
                }
                RowReport rows = new RowReport(progress::advance);
                try {
                    return new TableCheck(job, connect(), inventory, pair.target(), rows).run();
                } catch (TableCheck.Redefined e) {
                    progress.advance(-rows.rows());
                    if (!redefinitions.tryAgain()) {
                        return unsettled(pair, "DDL changed it each time that it was being compared");
                    }
                } catch (OutageException | StoreException.Unavailable e) {
                    progress.advance(-rows.rows());
                    boolean couldConnect = servers != null;
                    disconnect();
                    if (!outages.tryAgain()) {
                        outage = couldConnect ? outage : e.getMessage();
                        return unsettled(pair, String.valueOf(e.getMessage()));
                    }
                } catch (Unsettled e) {
                    return unsettled(pair, String.valueOf(e.getMessage()));
                } catch (DrainerException e) {
                    return unsettled(pair, e.problem());
                }
            }
        }

        private Servers connect() {
            if (servers == null) {
                servers = new Servers(job.upstream(), job.downstream());
            }
            return servers;
        }

        private void disconnect() {
            if (servers != null) {
                servers.close();
                servers = null;
            }
        }
    }

    private static Optional<TableReport> unsettled(VerifiedTables.Pair pair, String reason) {
        return Optional.of(new TableReport(
                pair.target(),
                pair.sources(),
                TableReport.Result.UNSETTLED,
                0,
                false,
                List.of(),
                List.of(),
                List.of(),
                List.of(reason),
                Remedies.forUnsettled(pair.target())));
    }
}
