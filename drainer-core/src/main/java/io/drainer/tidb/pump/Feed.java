package io.drainer.tidb.pump;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.cluster.Pump;
import io.drainer.tidb.cluster.Timestamps;
import io.drainer.tidb.wire.Binlogs.Binlog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The binlogs of one Pump that wait for the merge, across as many calls as it takes. When the queue is full no more are
 * asked for, and flow control holds the Pump back. The merge's lock guards all of it.
 */
final class Feed {
    private static final long QUEUE_BYTES = 4 << 20;
    /** What a queued binlog takes beyond its payload. */
    private static final int OVERHEAD_BYTES = 160;
    /** A running Pump logs at least every six seconds. After a longer gap, binlogs may have been collected under us. */
    private static final long GAP_MILLIS = 10_000;

    private record Item(Binlog binlog, long size) {}

    private final Object lock;
    private final PullSettings settings;
    private final Deque<Item> queue = new ArrayDeque<>();
    private Pump pump;
    private long queuedBytes;
    private @Nullable PumpCall call;
    private boolean full;
    /** Why the last call ended, until a later one delivers. */
    private @Nullable RuntimeException failure;

    private long received;
    private long taken;
    private boolean retentionInDoubt = true;
    private volatile long heardNanos = System.nanoTime();

    Feed(Object lock, Pump pump, long after, PullSettings settings) {
        this.settings = settings;
        this.lock = lock;
        this.pump = pump;
        this.received = after;
        this.taken = after;
    }

    Pump pump() {
        return pump;
    }

    void update(Pump latest) {
        pump = latest;
    }

    /** The last commit ts that came from the Pump. */
    long received() {
        return received;
    }

    /** The last commit ts that went to the merge. */
    long taken() {
        return taken;
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean isConnected() {
        return call != null;
    }

    /** An offline Pump leaves the merge once it has nothing more to give. */
    boolean isFinished() {
        return pump.isOffline() && queue.isEmpty() && (call == null || received >= pump.maxCommitTs());
    }

    /** Returns if the merge, which has waited so long, should wait on for a binlog of this Pump. */
    void requireWorthWaiting(long waitedNanos) {
        if (failure instanceof DrainerException) {
            throw failure;
        }
        if (failure != null && call == null) {
            pump.requireNotPaused();
        }
        Duration silence = Duration.ofNanos(Math.min(waitedNanos, System.nanoTime() - heardNanos));
        SilenceLimits limits = settings.silenceLimits();
        if (failure != null && silence.compareTo(limits.least()) > 0) {
            throw new OutageException(String.valueOf(failure.getMessage()), failure);
        }
        if (silence.compareTo(limits.with(pump.nodeId(), received)) > 0) {
            limits.ranOut(pump.nodeId(), received);
            throw new OutageException("%s has sent nothing since commit ts %d".formatted(pump, received), null);
        }
    }

    @Nullable
    Binlog head() {
        Item item = queue.peek();
        return item == null ? null : item.binlog();
    }

    /** Whether the head may come after binlogs that the Pump has collected. */
    boolean isRetentionInDoubt() {
        return retentionInDoubt && !queue.isEmpty();
    }

    void confirmRetention() {
        retentionInDoubt = false;
    }

    /** Only while the queue is empty. */
    void connect() {
        call = new PumpCall(this, settings);
        full = false;
        retentionInDoubt = true;
        call.start(settings.clusterId(), received);
    }

    Binlog take() {
        Item item = queue.remove();
        settings.observer().queued(pump.nodeId(), queue.size());
        queuedBytes -= item.size();
        taken = item.binlog().getCommitTs();
        noteGapBeforeHead();
        if (full && call != null && queuedBytes <= QUEUE_BYTES / 2) {
            full = false;
            call.askForOne();
        }
        return item.binlog();
    }

    void disconnect() {
        PumpCall ending = call;
        call = null;
        if (ending != null) {
            ending.close();
        }
    }

    private void noteGapBeforeHead() {
        Binlog head = head();
        if (head != null && Timestamps.millisOf(head.getCommitTs()) - Timestamps.millisOf(taken) > GAP_MILLIS) {
            retentionInDoubt = true;
        }
    }

    void hear() {
        heardNanos = System.nanoTime();
    }

    /** What a call still delivers after it has been given up is ignored, here and in {@link #end}. */
    void receive(PumpCall from, Binlog binlog, int size) {
        synchronized (lock) {
            if (!from.equals(call)) {
                return;
            }
            failure = null;
            received = Math.max(received, binlog.getCommitTs());
            queue.add(new Item(binlog, (long) size + OVERHEAD_BYTES));
            queuedBytes += queue.getLast().size();
            settings.observer().received(pump.nodeId(), binlog.getCommitTs(), size);
            settings.observer().queued(pump.nodeId(), queue.size());
            if (queue.size() == 1) {
                noteGapBeforeHead();
                lock.notifyAll();
            }
            full = queuedBytes >= QUEUE_BYTES;
            if (!full) {
                from.askForOne();
            }
        }
    }

    void end(PumpCall from, RuntimeException reason) {
        synchronized (lock) {
            if (from.equals(call)) {
                failure = reason;
                disconnect();
                lock.notifyAll();
            }
        }
    }
}
