package io.drainer.tidb;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.error.OutageException;
import io.drainer.model.error.Tasks;
import io.drainer.tidb.cluster.Http;
import io.drainer.tidb.cluster.StatusPort;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a stream's blocking requests on another thread, so that closing the stream ends the wait for them at once. */
final class CancellableCalls implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Tasks.daemons("tidb-requests"));
    private @Nullable Future<?> current;

    /** For one caller at a time. */
    @CanIgnoreReturnValue
    <T> T run(Callable<T> call) {
        try {
            return submit(call).get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNullElse(e.getCause(), e));
            throw closed(e);
        } catch (CancellationException | RejectedExecutionException e) {
            throw closed(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw closed(e);
        }
    }

    void pause(Duration time) {
        run(() -> thread.awaitTermination(time.toMillis(), TimeUnit.MILLISECONDS));
    }

    StatusPort through(StatusPort port) {
        return new StatusPort() {
            @Override
            public <T> Optional<T> get(String pathAndQuery, Http.BodyReader<T> reader) {
                return run(() -> port.get(pathAndQuery, reader));
            }
        };
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
        if (current != null) {
            current.cancel(true);
        }
    }

    private synchronized <T> Future<T> submit(Callable<T> call) {
        Future<T> future = thread.submit(call);
        current = future;
        return future;
    }

    private static OutageException closed(Exception cause) {
        return new OutageException("the stream from the Pumps is closed", cause);
    }
}
