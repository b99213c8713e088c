package io.drainer.it.exact;

import io.drainer.engine.apply.Writers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Writers that run batches in the worst order. They hold them back until the applier has to wait. Then the newest runs until
 * it waits for its turn, then the one before it, and so on. So whatever may run ahead does so before any earlier batch has begun.
 */
final class LatestFirst implements Writers {
    private final Thread applier = Thread.currentThread();
    private final Deque<Runnable> held = new ConcurrentLinkedDeque<>();

    /** Completes when this thread's task first waits, or ends. */
    private final ThreadLocal<CompletableFuture<Void>> pause = ThreadLocal.withInitial(CompletableFuture::new);

    @Override
    public void execute(Runnable task) {
        held.push(task);
    }

    @Override
    public void await(CompletableFuture<?> work) {
        makeWayFor(work);
        Writers.super.await(work);
    }

    @Override
    public boolean await(CompletableFuture<?> work, Duration timeout) {
        makeWayFor(work);
        return Writers.super.await(work, timeout);
    }

    private void makeWayFor(CompletableFuture<?> work) {
        if (work.isDone()) {
            return;
        }
        if (!Thread.currentThread().equals(applier)) {
            pause.get().complete(null);
            return;
        }
        List<CompletableFuture<Void>> started = new ArrayList<>();
        // If all that the applier needs is a new lane, the batches stay held, and one more joins them.
        while (!held.isEmpty() && !(work.isDone() && started.stream().allMatch(CompletableFuture::isDone))) {
            started.add(runUntilItPauses(held.pop()));
        }
        started.forEach(CompletableFuture::join);
    }

    /** Returns what completes at the task's end. */
    private CompletableFuture<Void> runUntilItPauses(Runnable task) {
        CompletableFuture<Void> paused = new CompletableFuture<>();
        CompletableFuture<Void> ended = CompletableFuture.runAsync(
                () -> {
                    pause.set(paused);
                    task.run();
                },
                body -> new Thread(body, "writer").start());
        CompletableFuture.anyOf(paused, ended).join();
        return ended;
    }
}
