package io.drainer.engine.verify;

import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.engine.verify.lag.Patience;
import io.drainer.engine.verify.rows.RowReport;
import io.drainer.engine.verify.rows.SessionPair;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.spi.ContentionException;
import io.drainer.spi.verify.Unsettled;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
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
    private final VerifiedTables atStart;

    /** Any thread that lists the tables again shares the result. */
    private final AtomicReference<VerifiedTables> newest;

    private final Queue<TableName> waiting;
    private final int total;
    private final Map<TableName, TableReport> reports = new ConcurrentSkipListMap<>();
    private final AtomicInteger finished = new AtomicInteger();

    /** Once a server refuses connections, the tables that are left do not each wait for it. */
    private volatile @Nullable String outage;

    private Verifier(Verification job, ProgressBar progress) {
        this.job = job;
        this.progress = progress;
        try (SessionPair sessions = job.connect()) {
            atStart = new VerifiedTables(sessions, job.filter());
        }
        newest = new AtomicReference<>(atStart);
        waiting = choose(atStart.targets(job.node().id(), job.node().store().claims())).stream()
                .sorted(Comparator.comparingLong(atStart::estimate).reversed())
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        total = waiting.size();
        waiting.forEach(target -> progress.expect(atStart.estimate(target)));
    }

    /**
     * Returns a report for each table, by name.
     *
     * @throws DrainerException if there is nothing to compare, or the node has no consistent downstream yet
     */
    public static List<TableReport> run(Verification job, ProgressBar progress) {
        NodeWatch node = job.node();
        node.requireReplica();
        List<TableReport> reports = new Verifier(job, progress).compareAll();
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

    private Set<TableName> choose(Set<TableName> targets) {
        Set<TableName> chosen = new LinkedHashSet<>(job.only().isEmpty() ? targets : Set.of());
        for (String name : job.only()) {
            List<TableName> named = targets.stream()
                    .filter(target -> Stream.concat(Stream.of(target), atStart.sources(target).stream())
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
        return chosen;
    }

    private List<TableReport> compareAll() {
        ExecutorService threads = Executors.newCachedThreadPool(Tasks.daemons("verify-%d"));
        try {
            List<CompletableFuture<Void>> workers = Stream.generate(Comparer::new)
                    .limit(Math.min(job.threads(), total))
                    .map(worker -> CompletableFuture.runAsync(worker::work, threads))
                    .toList();
            workers.forEach(Tasks::join);
            return List.copyOf(reports.values());
        } finally {
            waiting.clear();
            threads.shutdown();
        }
    }

    /** Compares one table after another, on one pair of sessions. */
    private final class Comparer {
        private @Nullable SessionPair sessions;

        void work() {
            try {
                for (TableName target = waiting.poll(); target != null; target = waiting.poll()) {
                    Optional<TableReport> report = report(target);
                    report.ifPresent(found -> reports.put(found.table(), found));
                    progress.expect(report.map(TableReport::rows).orElse(0L) - atStart.estimate(target));
                    progress.note("%d of %d tables".formatted(finished.incrementAndGet(), total));
                }
            } finally {
                disconnect();
            }
        }

        private Optional<TableReport> report(TableName target) {
            try {
                return compare(target);
            } catch (Unsettled | DrainerException e) {
                return Optional.of(TableReport.unsettled(target, atStart.sources(target), Unsettled.reason(e)));
            }
        }

        /** Starts the table again after DDL or an outage. */
        private Optional<TableReport> compare(TableName target) {
            Patience redefinitions = new Patience(job.node(), job.patience());
            Patience outages = new Patience(job.node(), Duration.ZERO);
            while (outage == null) {
                RowReport rows = new RowReport(progress::advance);
                try {
                    if (sessions == null) {
                        sessions = job.connect();
                    }
                    return new TableComparison(job, sessions, newest, target, rows).run();
                } catch (ContentionException e) {
                    progress.advance(-rows.rows());
                    if (!redefinitions.tryAgain()) {
                        throw new Unsettled("DDL changed it each time that it was being compared");
                    }
                } catch (OutageException | StoreException.Unavailable e) {
                    progress.advance(-rows.rows());
                    boolean couldConnect = sessions != null;
                    disconnect();
                    if (!outages.tryAgain()) {
                        if (!couldConnect) {
                            outage = e.getMessage();
                        }
                        throw new Unsettled(Unsettled.reason(e));
                    }
                }
            }
            throw new Unsettled(outage);
        }

        private void disconnect() {
            if (sessions != null) {
                sessions.close();
                sessions = null;
            }
        }
    }
}
