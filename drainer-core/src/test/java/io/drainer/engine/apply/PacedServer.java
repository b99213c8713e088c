package io.drainer.engine.apply;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.relay.RelayOffset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A model of a downstream with an endless backlog, whose batches a {@link Pacer} sizes and starts as it does for the {@link
 * Dispatcher}. A batch spends two round trips and its work on writing, and two more on its commit, in its turn.
 */
final class PacedServer implements ApplyListener {
    /**
     * What the rows ask of the server.
     *
     * @param change what one takes while the server has nothing else to do
     * @param capacity how many batches it works on at full speed; more than that share its time
     */
    record Load(Duration change, int capacity, Duration roundTrip) {}

    /** A batch as it was started, with the count of those that were then running, itself included. */
    record Start(int lanes, int changes) {}

    private static final int BYTES_PER_CHANGE = 100;
    private static final Progress START = Progress.at("", Position.parse(""));
    private static final RelayOffset PLACE = new RelayOffset(0, 0);

    /** What is left of each stage is in nanoseconds. */
    private static final class Work {
        final Batch batch;
        final Pacer.Lap lap;
        long travel;
        double write;
        long commit;
        Duration writing = Duration.ZERO;
        Duration committing = Duration.ZERO;
        boolean accompanied;

        Work(Batch batch, Pacer.Lap lap, Load load) {
            this.batch = batch;
            this.lap = lap;
            this.travel = 2 * load.roundTrip.toNanos();
            this.write = (double) batch.rowCount * load.change.toNanos();
            this.commit = travel;
        }
    }

    final Pacer pacer;
    final List<Start> starts = new ArrayList<>();
    Load load;
    /** Whether batches fail if any run together. */
    boolean collides;

    long committed;
    int fallbacks;

    private final ManualTicker ticker = new ManualTicker();
    /** From the oldest to the newest. */
    private final List<Work> running = new ArrayList<>();

    PacedServer(ApplySettings settings, Load load) {
        this.load = load;
        this.pacer = new Pacer(settings, ticker, this);
    }

    @Override
    public void fellBack() {
        fallbacks++;
    }

    Duration now() {
        return Duration.ofNanos(ticker.read());
    }

    List<Pacer.Lap> laps() {
        return running.stream().map(work -> work.lap).toList();
    }

    void run(Duration time) {
        Duration end = now().plus(time);
        while (now().compareTo(end) < 0) {
            launch();
        }
    }

    /** Cuts the next batch, and starts it once there is room. */
    void launch() {
        BatchLimit limit = pacer.batchLimit();
        Batch batch = new Batch(START, PLACE);
        batch.rowCount = (int) Math.max(1, Math.min(limit.changes(), limit.bytes() / BYTES_PER_CHANGE));
        batch.full = true;
        int width = pacer.lanes();
        while (!running.isEmpty() && (running.size() >= width || !hasMemory())) {
            if (!advance()) {
                return;
            }
        }
        Pacer.Lap lap = pacer.start(batch, running.size() + 1, changesRunning() + batch.rowCount);
        running.add(new Work(batch, lap, load));
        running.forEach(work -> work.accompanied |= running.size() > 1);
        starts.add(new Start(running.size(), batch.rowCount));
    }

    /** Rolls all batches back. */
    void collide() {
        running.clear();
        pacer.collided();
    }

    int changesRunning() {
        return running.stream().mapToInt(work -> work.batch.rowCount).sum();
    }

    private boolean hasMemory() {
        int changes = changesRunning();
        return !pacer.memory().isReachedBy(changes, (long) changes * BYTES_PER_CHANGE);
    }

    /** Goes on to the next end of a stage. Returns false if the batches have collided. */
    private boolean advance() {
        long writers = running.stream()
                .filter(work -> work.travel == 0 && work.write > 0)
                .count();
        double speed = Math.min(1, (double) load.capacity / Math.max(1, writers));
        Work oldest = running.get(0);
        boolean commits = oldest.travel == 0 && oldest.write <= 0;
        if (commits && collides && oldest.accompanied) {
            collide();
            return false;
        }
        long nanos = commits ? oldest.commit : Long.MAX_VALUE;
        for (Work work : running) {
            if (work.travel > 0 || work.write > 0) {
                nanos = Math.min(nanos, work.travel > 0 ? work.travel : (long) Math.ceil(work.write / speed));
            }
        }
        ticker.advance(Duration.ofNanos(nanos));
        for (Work work : running) {
            if (work.travel > 0) {
                work.travel -= nanos;
                work.writing = work.writing.plusNanos(nanos);
            } else if (work.write > 0) {
                work.write -= nanos * speed;
                work.writing = work.writing.plusNanos(nanos);
            }
        }
        if (commits) {
            oldest.commit -= nanos;
            oldest.committing = oldest.committing.plusNanos(nanos);
        }
        if (commits && oldest.commit == 0) {
            running.remove(0);
            committed += oldest.batch.rowCount;
            oldest.lap.end(oldest.writing, oldest.committing, !oldest.accompanied);
        }
        return true;
    }
}
