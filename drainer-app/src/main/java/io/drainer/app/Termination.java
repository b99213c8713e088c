package io.drainer.app;

import java.util.concurrent.CompletableFuture;

/** Turns SIGTERM and SIGINT into an orderly stop, with the command's own exit status. */
final class Termination {
    private static final CompletableFuture<Void> REQUESTED = new CompletableFuture<>();
    private static final CompletableFuture<Integer> STATUS = new CompletableFuture<>();

    private Termination() {}

    /** From now on a signal does not end the process, but completes the result. */
    static CompletableFuture<Void> intercept() {
        Thread main = Thread.currentThread();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            if (!STATUS.isDone() && main.isAlive()) {
                                REQUESTED.complete(null);
                                int status = STATUS.join();
                                // Only halt can still choose the status, which is otherwise 128 plus the signal.
                                if (status != ExitStatus.INTERRUPTED) {
                                    Runtime.getRuntime().halt(status);
                                }
                            }
                        },
                        "termination"));
        return REQUESTED;
    }

    static void exit(int status) {
        STATUS.complete(status);
        System.exit(status);
    }
}
