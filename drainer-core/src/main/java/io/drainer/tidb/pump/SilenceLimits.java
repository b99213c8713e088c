package io.drainer.tidb.pump;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How long each Pump may be silent. A Pump sends nothing while it reads and packs a large binlog, and starts over with
 * each call, so a fixed limit would never let one through that takes longer. This outlives the streams. Thread-safe.
 */
public final class SilenceLimits {
    private static final int MAX_DOUBLINGS = 8;

    private record Stall(long position, int doublings) {}

    private final Duration least;
    private final Map<String, Stall> stalls = new ConcurrentHashMap<>();

    public SilenceLimits(Duration least) {
        this.least = least;
    }

    Duration least() {
        return least;
    }

    Duration with(String pump, long position) {
        return least.multipliedBy(1L << doublings(pump, position));
    }

    /** Doubles the limit for as long as the Pump stays at this position. */
    void ranOut(String pump, long position) {
        stalls.put(pump, new Stall(position, Math.min(MAX_DOUBLINGS, doublings(pump, position) + 1)));
    }

    private int doublings(String pump, long position) {
        Stall stall = stalls.get(pump);
        return stall != null && stall.position() == position ? stall.doublings() : 0;
    }
}
