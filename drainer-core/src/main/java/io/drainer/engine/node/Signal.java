package io.drainer.engine.node;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** A flag that is raised once, and that threads can sleep on. Threads are never interrupted: that would close files. */
final class Signal {
    private final CountDownLatch latch = new CountDownLatch(1);

    void raise() {
        latch.countDown();
    }

    boolean isRaised() {
        return latch.getCount() == 0;
    }

    /** Sleeps for at most the timeout, and returns whether the flag is raised. */
    @CanIgnoreReturnValue
    boolean await(Duration timeout) {
        return Uninterruptibles.awaitUninterruptibly(latch, timeout);
    }
}
