package io.drainer.relay;

import com.google.common.util.concurrent.MoreExecutors;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The syncs and deletions of a relay log. On a busy disk each can take hundreds of milliseconds, and no change has to wait
 * for them, so they run on an executor. Until there is one, the caller does them. Safe for any thread.
 */
final class DiskWork {
    private static final Logger LOG = LoggerFactory.getLogger(DiskWork.class);

    /** A call that waits until the disk has a segment's content. */
    interface Sync {
        void run() throws IOException;
    }

    private final SegmentFiles files;
    private final Runnable onFreed;
    private final AtomicBoolean syncing = new AtomicBoolean();
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();

    /** The segments that are still to be deleted, with their lengths. */
    private final NavigableMap<Long, Long> discarded = new ConcurrentSkipListMap<>();

    private volatile Executor executor = MoreExecutors.directExecutor();

    DiskWork(SegmentFiles files, Runnable onFreed) {
        this.files = files;
        this.onFreed = onFreed;
    }

    void runOn(Executor executor) {
        this.executor = executor;
    }

    /** Starts the sync, and returns true, unless the last one that was started here has yet to end. */
    boolean offerSync(Sync sync) {
        if (!syncing.compareAndSet(false, true)) {
            return false;
        }
        executor.execute(() -> {
            syncNow(sync);
            syncing.set(false);
        });
        return true;
    }

    /** Takes over a segment that gets no more records. */
    void syncAndClose(FileChannel segment) {
        executor.execute(() -> {
            syncNow(() -> segment.force(false));
            RelayLog.closeQuietly(segment);
        });
    }

    /**
     * Syncs on this thread. Syncs take turns, because the operating system reports a failed write to only one of them, and
     * another must not return before that failure is noted.
     */
    synchronized void syncNow(Sync sync) {
        try {
            sync.run();
        } catch (ClosedChannelException e) {
            LOG.debug("A relay segment was given up before its sync", e);
        } catch (IOException e) {
            // Said here too, because the receiver may have stopped.
            LOG.warn("Could not sync the relay log: {}", e.toString());
            failure.set(e);
        }
    }

    /** Throws, once, the failure of a sync that has ended. */
    void requireNoFailure() throws IOException {
        IOException cause = failure.getAndSet(null);
        if (cause != null) {
            throw cause;
        }
    }

    /** Follows each new segment, or a power loss could take its name, however well its content was synced. */
    void syncFolder() {
        executor.execute(files::syncFolder);
    }

    void discard(long segment, long bytes) {
        discarded.put(segment, bytes);
        executor.execute(this::deleteDiscarded);
    }

    long discardedBytes() {
        return discarded.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Deletes on this thread. A log never uses a number again, so it does no harm if two threads delete one segment. */
    void deleteDiscarded() {
        for (long segment : List.copyOf(discarded.keySet())) {
            files.tryTrim(segment, null);
            discarded.remove(segment);
            onFreed.run();
        }
    }
}
