package io.drainer.app.metrics;

import io.drainer.engine.apply.ApplyListener;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.RowChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what the applier commits. Rows that are rolled back and written again count once. */
public final class Throughput implements ApplyListener {
    record Counts(long inserts, long updates, long deletes, long ddl, long saves) {}

    final Histogram batchSeconds = durations();
    final Histogram writeSeconds = durations();
    final Histogram commitSeconds = durations();
    final Histogram checkpointAges = new Histogram(0.01, 22);

    private final InstantSource clock;
    private Counts committed = new Counts(0, 0, 0, 0, 0);
    private Instant lastChange;
    private @Nullable Progress checkpoint;

    // Of the open transaction.
    private long inserts;
    private long updates;
    private long deletes;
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
                    inserts++;
                } else if (change instanceof RowChange.Update) {
                    updates++;
                } else {
                    deletes++;
                }
            }
        }
    }

    @Override
    public synchronized void finished(ApplyListener.Stage stage, long stageNanos) {
        switch (stage) {
            case DDL -> count(new Counts(0, 0, 0, 1, 0));
            case WRITE -> {
                writeSeconds.observe(stageNanos / 1e9);
                nanos += stageNanos;
            }
            case COMMIT -> {
                commitSeconds.observe(stageNanos / 1e9);
                batchSeconds.observe((nanos + stageNanos) / 1e9);
                count(new Counts(inserts, updates, deletes, 0, 0));
            }
        }
    }

    @Override
    public synchronized void applied(Progress progress) {
        // After a commit, or after a new connection, which means that the open transaction was rolled back.
        inserts = updates = deletes = nanos = 0;
        if (checkpoint != null && !checkpoint.equals(progress)) {
            count(new Counts(0, 0, 0, 0, 1));
            if (!progress.time().equals(checkpoint.time())) {
                progress.time()
                        .ifPresent(time ->
                                checkpointAges.observe(Math.max(0, clock.millis() - time.toEpochMilli()) / 1e3));
            }
        }
        checkpoint = progress;
    }

    private void count(Counts more) {
        if (more.inserts() + more.updates() + more.deletes() + more.ddl() > 0) {
            lastChange = clock.instant();
        }
        committed = new Counts(
                committed.inserts() + more.inserts(),
                committed.updates() + more.updates(),
                committed.deletes() + more.deletes(),
                committed.ddl() + more.ddl(),
                committed.saves() + more.saves());
    }

    synchronized Counts committed() {
        return committed;
    }

    /** How long it is since rows or DDL were last applied, or since the process began. */
    public synchronized Duration quietFor() {
        return Duration.between(lastChange, clock.instant());
    }
}
