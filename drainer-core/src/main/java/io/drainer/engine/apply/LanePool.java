package io.drainer.engine.apply;

import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.spi.Lane;
import io.drainer.spi.Lanes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's open lanes. The lowest free one is always taken, so those that the load does not need are the highest, and are
 * closed. Batches take lanes, and the {@link ReadAhead} borrows those that they leave. Any thread may call it.
 */
final class LanePool {
    private static final Logger LOG = LoggerFactory.getLogger(LanePool.class);
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(2);
    private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofMinutes(1);

    private record Open(Lane lane, Stopwatch unused) {}

    private final Applier.Parts parts;
    private final Lanes lanes;

    // All that follows is guarded by this object's monitor.
    /** By their slots. */
    private final NavigableMap<Integer, Open> open = new TreeMap<>();

    private final Set<Lane> busy = new HashSet<>();
    private CompletableFuture<Void> opening = CompletableFuture.completedFuture(null);
    private @Nullable Stopwatch sinceRefusal;
    private boolean aborted;

    LanePool(Applier.Parts parts, Lanes lanes) {
        this.parts = parts;
        this.lanes = lanes;
        open.put(0, new Open(lanes.first(), Stopwatch.createStarted(parts.ticker())));
    }

    /** A free lane for a batch, to be {@linkplain #giveBack given back} once that is committed. */
    Optional<Lane> take() {
        return takeFrom(0);
    }

    /**
     * Lets a reader use a free lane, and drops that if the reader fails. It is never the first, since that is also written
     * on without being taken. Waits while lanes are opened, for as long as one is needed.
     *
     * @return false if one is needed and there is none to be had
     */
    boolean lend(BooleanSupplier needed, Consumer<Lane> reader) {
        for (boolean mayGrow = true; needed.getAsBoolean(); mayGrow = awaitGrowth()) {
            Optional<Lane> free = takeFrom(1);
            if (free.isPresent() || !mayGrow) {
                return free.isPresent() && use(free.get(), reader);
            }
        }
        return true;
    }

    private boolean awaitGrowth() {
        Optional<CompletableFuture<Void>> growth = grow();
        growth.ifPresent(parts.writers()::await);
        return growth.isPresent();
    }

    /** Returns false if the pool has dropped the lane meanwhile. */
    private boolean use(Lane lane, Consumer<Lane> reader) {
        try {
            reader.accept(lane);
        } catch (RuntimeException e) {
            if (discard(lane)) {
                throw e;
            }
            return false;
        }
        giveBack(lane);
        return true;
    }

    private synchronized Optional<Lane> takeFrom(int slot) {
        Optional<Lane> free = open.tailMap(slot).values().stream()
                .map(Open::lane)
                .filter(lane -> !busy.contains(lane))
                .findFirst();
        free.ifPresent(busy::add);
        return free;
    }

    synchronized void giveBack(Lane lane) {
        busy.remove(lane);
        open.values().stream()
                .filter(each -> each.lane.equals(lane))
                .forEach(each -> each.unused.reset().start());
    }

    /** Drops a borrowed lane. Returns false if the pool had dropped it already, which explains a failure on it. */
    @CanIgnoreReturnValue
    private synchronized boolean discard(Lane lane) {
        if (aborted || !busy.remove(lane)) {
            return false;
        }
        lane.abort();
        open.values().removeIf(each -> each.lane.equals(lane));
        parts.listener().lanesInUse(open.size());
        return true;
    }

    /** Has a writer open one more lane, unless that is under way. Empty if the downstream has lately refused one. */
    synchronized Optional<CompletableFuture<Void>> grow() {
        if (opening.isDone()) {
            Tasks.join(opening);
            int slot = IntStream.iterate(1, each -> each + 1)
                    .dropWhile(open::containsKey)
                    .findFirst()
                    .orElseThrow();
            if (aborted
                    || slot == parts.settings().lanes()
                    || (sinceRefusal != null && sinceRefusal.elapsed().compareTo(PAUSE_AFTER_REFUSAL) < 0)) {
                return Optional.empty();
            }
            opening = CompletableFuture.runAsync(() -> open(slot), parts.writers());
        }
        return Optional.of(opening);
    }

    private void open(int slot) {
        try {
            add(slot, lanes.open(slot));
        } catch (OutageException | DrainerException e) {
            // If this is more than a lack of connections, the lanes that are open will meet it too.
            refused(e);
        }
    }

    private synchronized void add(int slot, Lane lane) {
        if (aborted) {
            lane.abort();
        } else {
            open.put(slot, new Open(lane, Stopwatch.createStarted(parts.ticker())));
            parts.listener().lanesInUse(open.size());
        }
    }

    private synchronized void refused(RuntimeException reason) {
        if (sinceRefusal == null && !aborted) {
            LOG.info(
                    "Applying on no more than {} of {} lanes: {}.",
                    open.size(),
                    parts.settings().lanes(),
                    reason.getMessage());
        }
        sinceRefusal = Stopwatch.createStarted(parts.ticker());
    }

    /** Closes the lanes that have not been needed for a while. */
    void shrink() {
        removeIdle().forEach(Lane::close);
    }

    /** Ends all lanes but the first. No batch may be running, so one that is busy has a read that nobody needs. */
    void shrinkToOne() {
        parts.writers().await(opening());
        removeFurther().forEach(Lane::close);
    }

    private synchronized CompletableFuture<Void> opening() {
        return opening;
    }

    private synchronized List<Lane> removeFurther() {
        if (aborted || open.size() == 1) {
            return List.of();
        }
        List.copyOf(busy).forEach(this::discard);
        List<Lane> idle = open.tailMap(1).values().stream().map(Open::lane).toList();
        open.tailMap(1).clear();
        parts.listener().lanesInUse(1);
        return idle;
    }

    private synchronized List<Lane> removeIdle() {
        List<Lane> idle = new ArrayList<>();
        while (open.size() > 1 && opening.isDone() && !aborted) {
            Open last = open.lastEntry().getValue();
            if (busy.contains(last.lane) || last.unused.elapsed().compareTo(IDLE_LIMIT) < 0) {
                break;
            }
            idle.add(open.pollLastEntry().getValue().lane);
            parts.listener().lanesInUse(open.size());
        }
        return idle;
    }

    synchronized void abort() {
        aborted = true;
        open.values().forEach(each -> each.lane.abort());
    }
}
