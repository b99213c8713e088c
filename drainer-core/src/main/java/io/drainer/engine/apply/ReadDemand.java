package io.drainer.engine.apply;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.primitives.Ints;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How many lanes should {@linkplain ReadAhead read ahead}. It outlasts a write, so that reading goes on with the first row of
 * the next slice. Any thread may call it.
 */
final class ReadDemand {
    private static final int FIRST_READERS = 2;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

    private final int mostReaders;
    private final Ticker ticker;
    private int readers;
    private @Nullable Stopwatch sinceFailure;

    ReadDemand(int mostReaders, Ticker ticker) {
        this.mostReaders = mostReaders;
        this.ticker = ticker;
    }

    synchronized int readers() {
        return readers;
    }

    /** Does nothing during a pause. */
    synchronized void start() {
        if (sinceFailure == null || sinceFailure.elapsed().compareTo(PAUSE_AFTER_FAILURE) >= 0) {
            readers = Ints.constrainToRange(FIRST_READERS, readers, mostReaders);
        }
    }

    /** A read that ends after the others have stopped does not start them again. */
    synchronized void raise() {
        if (readers > 0 && readers < mostReaders) {
            readers++;
        }
    }

    synchronized void lower() {
        readers = Math.max(0, readers - 1);
    }

    synchronized void pause() {
        readers = 0;
        sinceFailure = Stopwatch.createStarted(ticker);
    }
}
