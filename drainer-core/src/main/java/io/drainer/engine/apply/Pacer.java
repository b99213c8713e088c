package io.drainer.engine.apply;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.primitives.Ints;
import java.time.Duration;

/**
 * Picks the number of lanes and the size of batches, much as TCP's BBR sizes its window. It measures two things: the
 * <em>cost</em> of a change in a batch that runs alone, and the <em>rate</em> at which all lanes together commit changes.
 *
 * <ul>
 *   <li>A batch is sized to take a set time. So rows in memory get large batches, in which the changes to one row merge,
 *       and rows that must be read from disk get small ones.
 *   <li>Rate times cost is how many lanes' worth of work is getting done. It allows twice that many, and one more. While
 *       lanes help, that doubles them with each round of batches; once the server is saturated, it adds no more.
 * </ul>
 *
 * It outlives the applier's sessions, and any thread may call it.
 */
final class Pacer {
    private static final long BATCH_NANOS = Duration.ofMillis(200).toNanos();
    /** Commits run one after the other, so where they are slow, a batch takes as long as this many, or one for each lane. */
    private static final int COMMITS_PER_BATCH = 8;

    private static final int FIRST_CHANGES = 64;
    private static final int FEWEST_CHANGES = 16;
    /** No further batch starts while the running ones are together as large as this many of the largest. */
    private static final int BATCHES_IN_MEMORY = 2;
    /** Lanes slow each other down, so after this long one batch runs alone to show what a change costs now. */
    private static final long COST_LIFETIME_NANOS = Duration.ofSeconds(30).toNanos();

    private static final Duration LEAST_PATIENCE = Duration.ofMillis(250);
    private static final int PATIENCE_FACTOR = 3;

    /** The measurement of one batch. */
    final class Lap {
        private final long startedAt = ticker.read();
        private final long committedBefore = committed;
        private final int fallbacksBefore = ceiling.fallbacks();
        private final int changes;
        private final boolean full;

        private Lap(Batch batch) {
            this.changes = Math.max(1, batch.rowCount);
            this.full = batch.full;
        }

        /** How long an earlier batch with so many changes may take before it counts as blocked. */
        Duration patience(int otherChanges, Duration ownWrite) {
            synchronized (Pacer.this) {
                double perChange = Math.max(recentCost, (double) ownWrite.toNanos() / changes);
                return Comparators.max(
                        LEAST_PATIENCE, Duration.ofNanos((long) (PATIENCE_FACTOR * perChange * otherChanges)));
            }
        }

        /** All batches that wait for a blocked one give way, which counts once. */
        void gaveWay() {
            synchronized (Pacer.this) {
                if (ceiling.fallbacks() == fallbacksBefore) {
                    fallBack();
                }
            }
        }

        /** The batch is committed. {@code alone} says that no other has run beside it. */
        void end(Duration writing, Duration committing, boolean alone) {
            synchronized (Pacer.this) {
                committed += changes;
                long busy = Math.max(1, writing.plus(committing).toNanos());
                // A small batch tells only of the fixed costs.
                if (full || busy > BATCH_NANOS) {
                    commitNanos = average(commitNanos, (double) committing.toNanos());
                    measure((double) busy / changes, alone);
                    double sample = (double) (committed - committedBefore) / Math.max(1, ticker.read() - startedAt);
                    rate = alone ? sample : Math.max(sample, average(rate, sample));
                }
            }
        }
    }

    private final BatchLimit largest;
    private final Ticker ticker;
    private final ApplyListener listener;

    // All that follows is guarded by this object's monitor.
    private final LaneCeiling ceiling;
    /** In nanoseconds; 0 until it has been measured. */
    private double cost;

    private long costMeasuredAt;
    /** What a change has lately cost, beside however many other batches. */
    private double recentCost;

    private double commitNanos;
    /** In changes a nanosecond. */
    private double rate;

    private long committed;
    private int lanesRunning;
    private int changesRunning;
    /** The count of committed changes up to which batches run alone, because they have failed together. */
    private long aloneUpTo;

    Pacer(ApplySettings settings, Ticker ticker, ApplyListener listener) {
        this.largest = BatchLimit.of(settings);
        this.ticker = ticker;
        this.listener = listener;
        this.ceiling = new LaneCeiling(settings.lanes(), ticker);
    }

    /** How many batches may run at once. */
    synchronized int lanes() {
        boolean measuring = cost == 0 || ticker.read() - costMeasuredAt >= COST_LIFETIME_NANOS;
        return measuring || committed < aloneUpTo ? 1 : usefulLanes();
    }

    private int usefulLanes() {
        return (int) Math.min(ceiling.lanes(), Math.round(2 * rate * cost) + 1);
    }

    /** The size at which the next batch is full. */
    synchronized BatchLimit batchLimit() {
        int lanes = usefulLanes();
        double timed = cost == 0
                ? FIRST_CHANGES
                : Math.max((double) BATCH_NANOS, Math.max(COMMITS_PER_BATCH, lanes) * commitNanos) / cost;
        // The memory is shared out so that one more lane can start.
        int shares = Math.min(lanes, lanesRunning + 1);
        int changes = (int) Math.min(Math.max(FEWEST_CHANGES, timed), (double) memory().changes() / shares);
        return new BatchLimit(
                Ints.constrainToRange(changes, 1, largest.changes()),
                Math.min(largest.bytes(), memory().bytes() / shares));
    }

    /** The size at which the running batches leave no room for another, however many lanes there are. */
    BatchLimit memory() {
        return new BatchLimit(BATCHES_IN_MEMORY * largest.changes(), BATCHES_IN_MEMORY * largest.bytes());
    }

    /** The counts of running batches and their changes include this batch. */
    synchronized Lap start(Batch batch, int batches, int changes) {
        lanesRunning = batches;
        changesRunning = changes;
        return new Lap(batch);
    }

    /** Batches have failed together, and all that were running are rolled back. They run again on one lane. */
    synchronized void collided() {
        aloneUpTo = committed + changesRunning;
        fallBack();
    }

    private void fallBack() {
        ceiling.lowerFrom(lanesRunning);
        listener.fellBack();
    }

    private void measure(double sample, boolean alone) {
        recentCost = average(recentCost, sample);
        if (alone) {
            cost = sample;
            costMeasuredAt = ticker.read();
        } else if (sample > 2 * cost * Math.max(2, lanesRunning)) {
            // Sharing the server cannot explain this much, so the rows are of another kind now.
            cost = sample;
            costMeasuredAt = ticker.read() - COST_LIFETIME_NANOS;
        } else {
            cost = Math.min(cost, sample);
        }
    }

    private static double average(double soFar, double sample) {
        return soFar == 0 ? sample : soFar + (sample - soFar) / 4;
    }
}
