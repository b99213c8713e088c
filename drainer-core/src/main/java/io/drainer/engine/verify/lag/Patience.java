package io.drainer.engine.verify.lag;

import com.google.common.base.Stopwatch;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;

/** Paces the attempts at one question: a few in any case, and more while a running node may still resolve it. */
public final class Patience {
    private static final int FREE_RETRIES = 3;
    private static final IntervalFunction PAUSE_MILLIS = IntervalFunction.of(100, last -> Math.min(last + 100, 1000));

    private final NodeWatch node;
    private final Duration limit;
    private final Stopwatch waited;
    private int retries;

    public Patience(NodeWatch node, Duration limit) {
        this.node = node;
        this.limit = limit;
        this.waited = Stopwatch.createUnstarted(node.ticker());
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
        node.pause().accept(Duration.ofMillis(PAUSE_MILLIS.apply(retries)));
        return true;
    }
}
