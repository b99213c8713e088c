package io.drainer.app.metrics;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.tidb.pump.PumpObserver;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts what comes from each Pump. */
public final class PumpTraffic implements PumpObserver {
    final Map<String, Histogram> sizes = new ConcurrentSkipListMap<>();
    final Map<String, Histogram> ages = new ConcurrentSkipListMap<>();
    final Map<String, Integer> queues = new ConcurrentSkipListMap<>();
    final LongAdder disorders = new LongAdder();

    private final InstantSource clock;

    public PumpTraffic(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    public void received(String pump, long commitTs, int bytes) {
        long age = clock.millis() - new CommitTimestamp(commitTs).time().toEpochMilli();
        sizes.computeIfAbsent(pump, unused -> new Histogram(16, 25)).observe(bytes);
        ages.computeIfAbsent(pump, unused -> new Histogram(0.001, 25)).observe(Math.max(0, age) / 1e3);
    }

    @Override
    public void queued(String pump, int binlogs) {
        queues.put(pump, binlogs);
    }

    @Override
    public void outOfOrder() {
        disorders.increment();
    }
}
