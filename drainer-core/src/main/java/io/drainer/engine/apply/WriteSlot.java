package io.drainer.engine.apply;

import io.drainer.model.error.Tasks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The one batch that runs on the writer while the next is built. For the applier's thread. */
final class WriteSlot {
    private final Executor writer;
    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

    WriteSlot(Executor writer) {
        this.writer = writer;
    }

    /** Starts the work once that before it has succeeded. */
    void launch(Runnable work) {
        await();
        running = CompletableFuture.runAsync(work, writer);
    }

    boolean isBusy() {
        return !running.isDone();
    }

    /** Waits for the running work, and throws its failure. */
    void await() {
        Tasks.join(running);
    }

    /** Waits for the running work, however it ends. */
    void drain() {
        running.exceptionally(failure -> null).join();
    }
}
