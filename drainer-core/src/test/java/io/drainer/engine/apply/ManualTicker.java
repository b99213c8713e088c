package io.drainer.engine.apply;

import com.google.common.base.Ticker;
import java.time.Duration;

/** Time that passes only when a test says so. */
final class ManualTicker extends Ticker {
    private long now;

    @Override
    public long read() {
        return now;
    }

    void advance(Duration time) {
        now += time.toNanos();
    }
}
