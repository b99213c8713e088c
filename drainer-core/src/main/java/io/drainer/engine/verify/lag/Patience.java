package io.drainer.engine.verify.lag;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;

/** Paces the attempts at one question: a few in any case, and more while a running node may still resolve it. */
public final class Patience {
    private static final int FREE_RETRIES = 3;
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private final NodeWatch node;
    private final Duration limit;
    private final Stopwatch waited = Stopwatch.createUnstarted();
    private int retries;

    public Patience(NodeWatch node, Duration limit) {
        this.node = node;
        this.limit = limit;
    }

    /** Pauses and returns true, or returns false at once. */
    public boolean tryAgain() {
        if (retries == 0) {
            waited.start();
        }
        if (retries >= FREE_RETRIES && (waited.elapsed().compareTo(limit) >= 0 || !node.isRunning())) {
            return false;
        }
        retries++;
        Uninterruptibles.sleepUninterruptibly(
                Duration.ofMillis(Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * retries)));
        return true;
    }
}
