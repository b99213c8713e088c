package io.drainer.app.metrics;

import io.drainer.engine.apply.ApplyListener;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.RowChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts what the applier commits. Rows that are rolled back and written again count once. */
public final class Throughput implements ApplyListener {
    final LongAdder inserts = new LongAdder();
    final LongAdder updates = new LongAdder();
    final LongAdder deletes = new LongAdder();
    final LongAdder ddl = new LongAdder();
    final LongAdder saves = new LongAdder();
    final Histogram batchSeconds = durations();
    final Histogram writeSeconds = durations();
    final Histogram commitSeconds = durations();
    final Histogram checkpointAges = new Histogram(0.01, 22);

    private final InstantSource clock;

    private Instant lastChange;
    private @Nullable Progress checkpoint;

    // Of the open transaction.
    private long openInserts;
    private long openUpdates;
    private long openDeletes;
    private long nanos;

    public Throughput(InstantSource clock) {
        this.clock = clock;
        this.lastChange = clock.instant();
    }

    /** From 50 microseconds to 14 minutes. */
    private static Histogram durations() {
        return new Histogram(0.00005, 25);
    }

    @Override
    public synchronized void wrote(List<Entry.Rows> written) {
        for (Entry.Rows rows : written) {
            for (RowChange change : rows.changes()) {
                if (change instanceof RowChange.Insert) {
                    openInserts++;
                } else if (change instanceof RowChange.Update) {
                    openUpdates++;
                } else {
                    openDeletes++;
                }
            }
        }
    }

    @Override
    public synchronized void finished(ApplyListener.Stage stage, long stageNanos) {
        switch (stage) {
            case DDL -> count(ddl, 1);
            case WRITE -> {
                writeSeconds.observe(stageNanos / 1e9);
                nanos += stageNanos;
            }
            case COMMIT -> {
                commitSeconds.observe(stageNanos / 1e9);
                batchSeconds.observe((nanos + stageNanos) / 1e9);
                count(inserts, openInserts);
                count(updates, openUpdates);
                count(deletes, openDeletes);
            }
        }
    }

    @Override
    public synchronized void applied(Progress progress) {
        // After a commit, or after a new connection, which means that the open transaction was rolled back.
        openInserts = openUpdates = openDeletes = nanos = 0;
        if (checkpoint != null && !checkpoint.equals(progress)) {
            saves.increment();
            Instant time = progress.time().orElse(null);
            if (time != null && !progress.time().equals(checkpoint.time())) {
                checkpointAges.observe(Math.max(0, clock.millis() - time.toEpochMilli()) / 1e3);
            }
        }
        checkpoint = progress;
    }

    private void count(LongAdder counter, long changes) {
        if (changes > 0) {
            counter.add(changes);
            lastChange = clock.instant();
        }
    }

    /** How long it is since rows or DDL were last applied, or since the process began. */
    public synchronized Duration quietFor() {
        return Duration.between(lastChange, clock.instant());
    }
}
