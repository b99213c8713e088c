package io.drainer.engine.copy;

import com.google.common.base.Ticker;
import io.drainer.model.error.Tasks;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Where a copy gets its threads and its time, so that a test can do without both.
 *
 * @param executor runs the workers of one copy, and their writes. It must start each task at once, or run it in the caller.
 * @param longestWait how long a step waits for a worker, or for the next round
 */
public record CopyThreads(Supplier<ExecutorService> executor, Ticker ticker, Duration longestWait) {
    public static final CopyThreads REAL = new CopyThreads(
            () -> Executors.newCachedThreadPool(Tasks.daemons("copy-%d")),
            Ticker.systemTicker(),
            Duration.ofMillis(200));
}
