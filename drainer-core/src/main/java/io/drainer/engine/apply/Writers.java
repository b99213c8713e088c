package io.drainer.engine.apply;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/**
 * The threads that write batches, of which there must be one for each task. They and the applier wait for each other only
 * through this interface, so that a simulation can choose who runs next.
 */
public interface Writers extends Executor {
    /** Waits until the work has ended, in whatever way. */
    default void await(CompletableFuture<?> work) {
        work.exceptionally(failure -> null).join();
    }

    /** The same for at most the timeout. Returns whether the work has ended. */
    default boolean await(CompletableFuture<?> work, Duration timeout) {
        try {
            Uninterruptibles.getUninterruptibly(work, timeout);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return work.isDone();
        }
    }
}
