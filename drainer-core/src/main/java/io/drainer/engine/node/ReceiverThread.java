package io.drainer.engine.node;

import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.engine.node.health.Vitals;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.Faults;
import io.drainer.model.error.Tasks;
import io.drainer.relay.RelayLog;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Steps a receiver on a thread of its own, through the upstream's outages, until it is stopped or meets a fault. Two more
 * threads take the periodic work that may be slow: the relay log's syncs and deletions, and the checks of the upstream.
 */
final class ReceiverThread {
    private static final Logger LOG = LoggerFactory.getLogger(ReceiverThread.class);
    private static final Duration IDLE_WAIT = Duration.ofMillis(200);

    /** With more than this waiting, whoever asks for disk work does it, so that open files do not pile up on a slow disk. */
    private static final int MOST_QUEUED_DISK_WORK = 16;

    private final Receiver receiver;
    private final Supplier<Receiver.Result> step;

    private final Vitals vitals;
    private final Signal stop = new Signal();
    private final Thread thread = new Thread(this::receive, "receiver");
    private final ExecutorService rechecks = Executors.newSingleThreadExecutor(Tasks.daemons("recheck"));

    /** Once it is shut down, the applier deletes what it has applied. */
    private final ExecutorService disk = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MOST_QUEUED_DISK_WORK),
            Tasks.daemons("relay-disk"),
            (refused, pool) -> refused.run());

    private volatile @Nullable DrainerException fault;

    /** {@code step} steps the receiver, and may do more besides. */
    ReceiverThread(Receiver receiver, Supplier<Receiver.Result> step, Vitals vitals) {
        this.receiver = receiver;
        this.step = step;

        this.vitals = vitals;
        receiver.relay.runDiskWorkOn(disk);
        receiver.recheckOn(rechecks);
        thread.setDaemon(true);
        thread.start();
    }

    private void receive() {
        try {
            while (!stop.isRaised()) {
                receiveOnce();
            }
        } catch (RuntimeException | Error e) {
            if (!stop.isRaised()) {
                // Said at once, because the node stops only when the relay log is applied, and that may take hours.
                DrainerException reason = Faults.explain(e);
                LOG.warn(
                        "Receiving has stopped, and what was received is still to be applied. {}", reason.getMessage());
                vitals.upstream.answers();
                vitals.receiverStopped(reason);
                fault = reason;
            }
        } finally {
            receiver.close();
            disk.shutdown();
            rechecks.shutdown();
            Uninterruptibles.awaitTerminationUninterruptibly(rechecks);
            // A check that was logging in meanwhile has kept its connection.
            receiver.close();
        }
    }

    private void receiveOnce() {
        RelayLog relay = receiver.relay;
        try {
            Progress before = relay.end();
            switch (step.get()) {
                case NO_ROOM -> relay.awaitRoom(IDLE_WAIT);
                case RECEIVED -> {
                    if (relay.end().equals(before)) {
                        vitals.upstream.answers();
                    } else {
                        vitals.upstream.ended();
                    }
                }
                case CAUGHT_UP -> {
                    vitals.upstream.ended();
                    vitals.upstreamIsIdle(relay.end(), receiver.idleAt());
                }
            }
        } catch (RuntimeException e) {
            if (!stop.isRaised()) {
                stop.await(vitals.upstream.failed(e));
            }
        }
    }

    /** Why it has stopped by itself. From then on it adds nothing to the relay log. */
    @Nullable
    DrainerException fault() {
        return fault;
    }

    /** Has it stop, and does not wait for that. */
    void stop() {
        stop.raise();
        receiver.close();
    }

    /** Has it stop, waits for that, and closes its relay log. */
    void close(Duration longestWait) {
        stop();
        Uninterruptibles.joinUninterruptibly(thread, longestWait);
        receiver.relay.close();
    }
}
