package io.drainer.engine.apply;

import com.google.common.base.Stopwatch;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.spi.Lane;
import io.drainer.spi.Lanes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's open lanes. The lowest free one is always taken, so those that the load does not need are the highest, and are
 * closed. For the applier's thread, but for {@link #abort}.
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
    private final List<Open> open = new ArrayList<>();

    private CompletableFuture<Void> opening = CompletableFuture.completedFuture(null);
    private @Nullable Stopwatch sinceRefusal;
    private boolean aborted;

    LanePool(Applier.Parts parts, Lanes lanes) {
        this.parts = parts;
        this.lanes = lanes;
        open.add(new Open(lanes.first(), Stopwatch.createStarted(parts.ticker())));
    }

    synchronized Optional<Lane> takeOneBut(Collection<Lane> busy) {
        Optional<Open> free =
                open.stream().filter(each -> !busy.contains(each.lane)).findFirst();
        free.ifPresent(each -> each.unused.reset().start());
        return free.map(Open::lane);
    }

    /** Has a writer open one more lane, unless that is under way. Empty if the downstream has lately refused one. */
    synchronized Optional<CompletableFuture<Void>> grow() {
        if (opening.isDone()) {
            Tasks.join(opening);
            int slot = open.size();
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
            add(lanes.open(slot));
        } catch (OutageException | DrainerException e) {
            // If this is more than a lack of connections, the lanes that are open will meet it too.
            refused(e);
        }
    }

    private synchronized void add(Lane lane) {
        if (aborted) {
            lane.abort();
        } else {
            open.add(new Open(lane, Stopwatch.createStarted(parts.ticker())));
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
    void shrinkBut(Collection<Lane> busy) {
        removeIdle(busy, IDLE_LIMIT).forEach(Lane::close);
    }

    /** Closes all lanes but the first. None may be busy. */
    void shrinkToOne() {
        parts.writers().await(opening());
        removeIdle(List.of(), Duration.ZERO).forEach(Lane::close);
    }

    private synchronized CompletableFuture<Void> opening() {
        return opening;
    }

    private synchronized List<Lane> removeIdle(Collection<Lane> busy, Duration limit) {
        List<Lane> idle = new ArrayList<>();
        for (int slot = open.size() - 1; slot > 0 && opening.isDone() && !aborted; slot--) {
            Open last = open.get(slot);
            if (busy.contains(last.lane) || last.unused.elapsed().compareTo(limit) < 0) {
                break;
            }
            idle.add(open.remove(slot).lane);
            parts.listener().lanesInUse(open.size());
        }
        return idle;
    }

    synchronized void abort() {
        aborted = true;
        open.forEach(each -> each.lane.abort());
    }
}
