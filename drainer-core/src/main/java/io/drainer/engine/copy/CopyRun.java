package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Phrases;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.ContentionException;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.CopyJob;
import io.drainer.spi.copy.UpstreamCatalog;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands groups to workers, {@link CopyRound} after round, and records in the checkpoint what they finish. */
final class CopyRun implements CopyJob {
    private static final Logger LOG = LoggerFactory.getLogger(CopyRun.class);

    private static final Duration PROBE_INTERVAL = Duration.ofMillis(500);
    /** The pauses between rounds. */
    private static final IntervalFunction PAUSES =
            IntervalFunction.ofExponentialBackoff(Duration.ofMillis(250), 3, Duration.ofSeconds(2));

    /** A MERGE table is broken for a moment while its members are rotated. */
    private static final Duration ROTATION = Duration.ofMillis(500);

    /** After that a statement has to wait, or a table that often gets DDL would never be finished. */
    private static final int MOST_TIMES_GIVING_WAY = 3;

    /** A save writes every name. So the more there are, the longer finished tables gather for one. */
    private static final int NAMES_SAVED_PER_MILLISECOND = 5;

    /** How a worker's attempt at a group has ended. */
    private sealed interface Result {
        Worker worker();

        record Copied(Worker worker, Group group, Position position) implements Result {}

        record Contended(Worker worker) implements Result {}

        /** The group is for another worker, since a server has no connection left for this one. */
        record Crowded(Worker worker, Group group) implements Result {}
    }

    private final CopyContext copy;
    private final CopyHost host;
    private final Copier copier;
    private final AtomicInteger mostWorkers;
    private final Duration longestWait;
    private final UpstreamCatalog upstream;
    private final ProgressBar bar;
    private final ExecutorService threads;
    private final CompletionService<Result> results;
    private final List<Worker> workers;
    private final Deque<Worker> idle;
    private final Deque<Group> waiting = new ArrayDeque<>();
    private final Map<TableName, Position> unsaved = new HashMap<>();
    private final Multiset<Set<TableName>> gaveWay = HashMultiset.create();
    private final Stopwatch sinceStart;
    private final Stopwatch sinceSave;
    private final Stopwatch sinceProbe;
    private final Stopwatch sinceRound;
    private @Nullable CopyRound round;
    private Worker.@Nullable Job job;
    private Duration pause = Duration.ZERO;
    private boolean contended;
    private boolean sawResult;
    private int rounds;
    private int copiedTables;

    CopyRun(CopyContext copy, Copier copier, CopyThreads runtime, AtomicInteger mostWorkers) {
        this.copy = copy;
        this.host = copy.host();
        this.copier = copier;
        this.mostWorkers = mostWorkers;
        this.longestWait = runtime.longestWait();
        this.upstream = copy.reader().catalog();
        this.bar = ProgressBar.start("Copying", LOG::info);
        this.threads = runtime.executor().get();
        this.results = new ExecutorCompletionService<>(threads);
        this.workers = IntStream.range(0, TableSink.COPY_SLOTS)
                .mapToObj(slot -> new Worker(copy, slot, threads, bar))
                .toList();
        this.idle = new ArrayDeque<>(workers);
        this.sinceStart = Stopwatch.createStarted(runtime.ticker());
        this.sinceSave = Stopwatch.createStarted(runtime.ticker());
        this.sinceProbe = Stopwatch.createStarted(runtime.ticker());
        this.sinceRound = Stopwatch.createStarted(runtime.ticker());
    }

    @Override
    public void step() {
        try {
            if (round != null) {
                work(round);
            } else if (sinceRound.elapsed().compareTo(pause) >= 0) {
                beginRound();
            } else {
                Uninterruptibles.sleepUninterruptibly(longestWait);
            }
        } catch (ContentionException e) {
            throw new OutageException("the copy is held up: " + e.getMessage(), e);
        } catch (RuntimeException e) {
            if (copy.lacksConnections(e)) {
                useFewerWorkers();
            }
            throw e;
        }
    }

    private void useFewerWorkers() {
        mostWorkers.updateAndGet(count -> Math.max(1, count - 1));
    }

    @Override
    public boolean hasBegun() {
        return sawResult || host.state().pending().isEmpty() || workers.stream().anyMatch(Worker::isWriting);
    }

    private void beginRound() {
        Set<TableName> unclaimed = Sets.filter(
                Sets.difference(host.state().pending(), host.claimed()),
                name -> !name.table().isEmpty());
        copier.requireEmpty(unclaimed);
        host.claim(ImmutableSet.copyOf(unclaimed));
        CopyRound next = new CopyRound(copy, upstream);
        if (pause.compareTo(ROTATION) > 0) {
            next.requireSoundMergeTables();
        }
        mostWorkers.accumulateAndGet(next.affordableWorkers(), Math::min);
        next.includeLinkedTables(copier);
        unsaved.putAll(next.copyDatabases());
        unsaved.putAll(next.dropVanished());
        waiting.addAll(next.groups());
        if (!waiting.isEmpty()) {
            LOG.info(
                    "Copying {}. The downstream is not consistent until that ends and the stream has caught up with it.",
                    Phrases.count(
                            waiting.stream()
                                    .mapToInt(group -> group.targets().size())
                                    .sum(),
                            "table"));
        }
        waiting.forEach(group -> bar.expect(group.rows()));
        job = next.job();
        contended = false;
        round = next;
    }

    private void work(CopyRound current) {
        while (!waiting.isEmpty() && workers.size() - idle.size() < mostWorkers.get()) {
            dispatch(idle.pop(), waiting.pop(), requireNonNull(job));
        }
        if (idle.size() == workers.size()) {
            endRound(current);
            return;
        }
        collect();
        int names = host.state().pending().size() + host.state().ahead().size();
        if (sinceSave.elapsed().toMillis() >= names / NAMES_SAVED_PER_MILLISECOND) {
            save();
        }
        if (sinceProbe.elapsed().compareTo(PROBE_INTERVAL) >= 0) {
            workers.forEach(this::giveWayIfAwaited);
            sinceProbe.reset().start();
        }
    }

    private void dispatch(Worker worker, Group group, Worker.Job shared) {
        boolean alone = mostWorkers.get() == 1;
        var unused = results.submit(() -> {
            try {
                return new Result.Copied(worker, group, worker.copy(shared, group));
            } catch (ContentionException e) {
                LOG.warn("The copy of {} will start again: {}.", group, e.getMessage());
                bar.expect(-group.rows());
                return new Result.Contended(worker);
            } catch (OutageException | StoreException.Unavailable e) {
                if (alone || !copy.lacksConnections(e)) {
                    throw e;
                }
                LOG.debug("Copying with fewer workers", e);
                return new Result.Crowded(worker, group);
            } catch (DrainerException e) {
                throw new DrainerException(
                        e.code(), "%s, while copying %s".formatted(e.problem(), group), e.remedy(), e);
            }
        });
    }

    private void collect() {
        try {
            Future<Result> finished = results.poll(longestWait.toMillis(), TimeUnit.MILLISECONDS);
            if (finished != null) {
                record(finished.get());
            }
        } catch (ExecutionException e) {
            save();
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("the copy was interrupted", e);
        }
    }

    private void record(Result result) {
        if (result instanceof Result.Crowded crowded) {
            // Last in line, so that the workers which have their connections go first.
            idle.addLast(crowded.worker());
            waiting.push(crowded.group());
            useFewerWorkers();
            return;
        }
        idle.push(result.worker());
        sawResult = true;
        if (result instanceof Result.Copied copied) {
            copied.group().targets().forEach(table -> unsaved.put(table, copied.position()));
            copiedTables += copied.group().targets().size();
            bar.note(copiedTables + " tables done");
            LOG.debug("Copied {} as of {}.", copied.group(), copied.position());
        } else {
            contended = true;
        }
    }

    /** DDL has to wait for a table that is being read, and the application then waits for the DDL. */
    private void giveWayIfAwaited(Worker worker) {
        Group group = worker.reading();
        if (group != null
                && gaveWay.count(group.targets()) < MOST_TIMES_GIVING_WAY
                && upstream.isAwaited(group.upstreamNames())
                && group.equals(worker.reading())) {
            gaveWay.add(group.targets());
            worker.giveWay();
        }
    }

    private void endRound(CopyRound finished) {
        if (!contended) {
            save();
            finished.copyViews();
        }
        save();
        round = null;
        pause = Duration.ofMillis(PAUSES.apply(++rounds));
        sinceRound.reset().start();
        if (host.state().pending().isEmpty() && copiedTables > 0) {
            LOG.info(
                    "Copied {} in {} s.",
                    Phrases.count(copiedTables, "table"),
                    sinceStart.elapsed().toSeconds());
        }
    }

    private void save() {
        if (!unsaved.isEmpty()) {
            host.save(host.state().copied(unsaved));
            unsaved.clear();
            sinceSave.reset().start();
        }
    }

    @Override
    public void close() {
        bar.close();
        workers.forEach(Worker::close);
        upstream.abort();
        threads.shutdown();
        // A worker that is still connecting must not end the connection of its successor in the same slot.
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofMinutes(1))) {
            LOG.warn("A worker of the copy has not ended yet.");
        }
    }
}
