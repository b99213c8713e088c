package io.drainer.model.error;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** For work that another thread does. */
public final class Tasks {
    private Tasks() {}

    /** Waits for the result. A failure is thrown as it was, so that callers can tell an outage from a fault. */
    @CanIgnoreReturnValue
    public static <T> T join(CompletableFuture<T> task) {
        try {
            return task.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
    }
}
