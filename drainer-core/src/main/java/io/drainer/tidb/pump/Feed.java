package io.drainer.tidb.pump;

import io.drainer.tidb.cluster.Registration;
import io.drainer.tidb.cluster.Timestamps;
import io.drainer.tidb.wire.Binlogs.Binlog;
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
    private final PumpObserver observer;
    private final Deque<Item> queue = new ArrayDeque<>();
    private Registration pump;
    private long queuedBytes;
    private @Nullable PumpCall call;
    private boolean full;
    private @Nullable RuntimeException failure;
    private long received;
    private long taken;
    private boolean retentionInDoubt = true;
    private volatile long heardNanos = System.nanoTime();

    Feed(Object lock, Registration pump, long after, PumpObserver observer) {
        this.observer = observer;
        this.lock = lock;
        this.pump = pump;
        this.received = after;
        this.taken = after;
    }

    Registration pump() {
        return pump;
    }

    void update(Registration latest) {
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

    long heardNanos() {
        return heardNanos;
    }

    /** Why the last call ended, until a later one delivers. */
    @Nullable
    RuntimeException failure() {
        return failure;
    }

    boolean isConnected() {
        return call != null;
    }

    /** An offline Pump leaves the merge once it has nothing more to give. */
    boolean isFinished() {
        return pump.state() == Registration.State.OFFLINE
                && queue.isEmpty()
                && (call == null || received >= pump.maxCommitTs());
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
    void connect(PullSettings settings) {
        Connection connection = new Connection();
        PumpCall started = new PumpCall(pump, settings, connection);
        connection.own = started;
        call = started;
        full = false;
        retentionInDoubt = true;
        started.start(received);
    }

    Binlog take() {
        Item item = queue.remove();
        observer.queued(pump.nodeId(), queue.size());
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

    /** Ignores what a call still delivers after it has been given up. */
    private final class Connection implements PumpCall.Receiver {
        private @Nullable PumpCall own;

        @Override
        public void heard() {
            heardNanos = System.nanoTime();
        }

        @Override
        public void received(Binlog binlog, int size) {
            synchronized (lock) {
                if (call == null || !call.equals(own)) {
                    return;
                }
                failure = null;
                received = Math.max(received, binlog.getCommitTs());
                queue.add(new Item(binlog, (long) size + OVERHEAD_BYTES));
                queuedBytes += queue.getLast().size();
                observer.received(pump.nodeId(), binlog.getCommitTs(), size);
                observer.queued(pump.nodeId(), queue.size());
                if (queue.size() == 1) {
                    noteGapBeforeHead();
                    lock.notifyAll();
                }
                full = queuedBytes >= QUEUE_BYTES;
                if (!full) {
                    call.askForOne();
                }
            }
        }

        @Override
        public void ended(RuntimeException reason) {
            synchronized (lock) {
                if (call != null && call.equals(own)) {
                    failure = reason;
                    disconnect();
                    lock.notifyAll();
                }
            }
        }
    }
}
