package io.drainer.engine.copy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Phrases;
import io.drainer.model.error.Tasks;
import io.drainer.spi.ContentionException;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.UpstreamCatalog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands the groups of a round to as many workers as the servers have room for. For the thread that steps the copy. */
final class WorkerPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);

    /** After that a statement has to wait, or a table that often gets DDL would never be finished. */
    private static final int MOST_TIMES_GIVING_WAY = 3;

    /** One worker's try at one group. With {@code alone}, no other worker could take the group over. */
    private record Attempt(Worker worker, Group group, boolean alone, CompletableFuture<Position> position) {}

    private final Copier copier;
    private final AtomicInteger mostWorkers;
    private final ExecutorService threads;
    private final ProgressBar bar = ProgressBar.start("Copying", LOG::info);
    private final List<Worker> workers;
    private final Deque<Worker> idle;
    private final Deque<Group> waiting = new ArrayDeque<>();
    private final BlockingQueue<Attempt> ended = new LinkedBlockingQueue<>();
    private final Multiset<Set<TableName>> gaveWay = HashMultiset.create();
    private final Stopwatch sinceStart = Stopwatch.createStarted();
    private boolean tried;
    private int copiedTables;

    WorkerPool(Copier copier) {
        this.copier = copier;
        this.mostWorkers = copier.mostWorkers;
        this.threads = copier.threads.executor().get();
        this.workers = IntStream.range(0, TableSink.COPY_SLOTS)
                .mapToObj(slot -> new Worker(slot, threads, bar))
                .toList();
        this.idle = new ArrayDeque<>(workers);
    }

    void beginRound(List<Group> groups, int affordableWorkers) {
        mostWorkers.accumulateAndGet(affordableWorkers, Math::min);

        waiting.addAll(groups);
        groups.forEach(group -> bar.expect(group.rows()));
        int tables = groups.stream().mapToInt(group -> group.targets().size()).sum();
        if (tables > 0) {
            LOG.info(
                    "Copying {}. The downstream is not consistent until that ends and the stream has caught up with it.",
                    Phrases.count(tables, "table"));
        }
    }

    /** Starts as many waiting groups as it may, and returns false if the round has no work left. */
    boolean dispatch(CopyRound round) {
        while (!waiting.isEmpty() && workers.size() - idle.size() < mostWorkers.get()) {
            Worker worker = idle.pop();
            Group group = waiting.pop();
            CompletableFuture<Position> copying =
                    CompletableFuture.supplyAsync(() -> worker.copy(round, group), threads);
            Attempt attempt = new Attempt(worker, group, mostWorkers.get() == 1, copying);
            var unused = copying.whenComplete((position, failure) -> ended.add(attempt));
        }
        return idle.size() < workers.size();
    }

    /** Waits briefly for an attempt to end. Returns the targets that it has finished, or throws what ends the copy. */
    Map<TableName, Position> collect() {
        try {
            Attempt attempt = ended.poll(copier.threads.longestWait().toMillis(), TimeUnit.MILLISECONDS);
            return attempt == null ? Map.of() : conclude(attempt);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("the copy was interrupted", e);
        }
    }

    private Map<TableName, Position> conclude(Attempt attempt) {
        Group group = attempt.group();
        Map<TableName, Position> copied = Map.of();
        try {
            Position position = Tasks.join(attempt.position());
            copied = Maps.toMap(group.targets(), target -> position);
            copiedTables += copied.size();
            bar.note(copiedTables + " tables done");
            LOG.debug("Copied {} as of {}.", group, position);
        } catch (ContentionException e) {
            LOG.warn("The copy of {} will start again: {}.", group, e.getMessage());
            bar.expect(-group.rows());
        } catch (OutageException | StoreException.Unavailable e) {
            if (attempt.alone() || !copier.reader.lacksConnections(e)) {
                throw e;
            }
            LOG.debug("Copying with fewer workers", e);
            useFewerWorkers();
            waiting.push(group);
            // Last in line, so that the workers which have their connections go first.
            idle.addLast(attempt.worker());
            return Map.of();
        } catch (DrainerException e) {
            throw new DrainerException(e.code(), "%s, while copying %s".formatted(e.problem(), group), e.remedy(), e);
        }
        idle.push(attempt.worker());
        tried = true;
        return copied;
    }

    void useFewerWorkers() {
        mostWorkers.updateAndGet(count -> Math.max(1, count - 1));
    }

    /** DDL has to wait for a table that is being read, and the application then waits for the DDL. */
    void giveWayToDdl(UpstreamCatalog upstream) {
        for (Worker worker : workers) {
            Group group = worker.reading();
            if (group != null
                    && gaveWay.count(group.targets()) < MOST_TIMES_GIVING_WAY
                    && upstream.isAwaited(group.upstreamNames())
                    && group.equals(worker.reading())) {
                gaveWay.add(group.targets());
                worker.giveWay();
            }
        }
    }

    /** Whether a worker has written rows, or has come to the end of an attempt. */
    boolean hasBegun() {
        return tried || workers.stream().anyMatch(Worker::isWriting);
    }

    void logTotal() {
        if (copiedTables > 0) {
            long seconds = sinceStart.elapsed().toSeconds();
            LOG.info("Copied {} in {} s.", Phrases.count(copiedTables, "table"), seconds);
        }
    }

    @Override
    public void close() {
        bar.close();
        workers.forEach(Worker::close);
        threads.shutdown();
        // A worker that is still connecting must not end the connection of its successor in the same slot.
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofMinutes(1))) {
            LOG.warn("A worker of the copy has not ended yet.");
        }
    }
}
