package io.drainer.relay;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of segments, shared by one appending thread and one reading thread.
 *
 * <p>The reader sees only whole units, unless it asks for the {@link OpenUnit} that follows them.
 *
 * <p>Each appender starts a new segment, so a file is never written by two processes,
 * and a frozen former owner that still has one open cannot change what we wrote. The log is a cache of the upstream:
 * whatever is wrong with it, the remedy is to cut it back to what continues the checkpoint and to receive the rest again.
 * But with the upstream dead it is the only copy, so what is cut off stays on disk until something new has been received.
 */
public final class RelayLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RelayLog.class);
    private static final long MAX_SEGMENT_BYTES = 32L << 20;

    final SegmentFiles files;
    final DiskWork diskWork;
    private final Path folder;
    private final String rules;
    private final long maxBytes;

    /** Read without the monitor: the lease is renewed with it, and must not wait for a repair. */
    private volatile Progress end;

    // All that follows is guarded by this object's monitor.

    /** Each segment with the length of its whole units. */
    private final NavigableMap<Long, Long> segments = new TreeMap<>();

    /** The segment that is being appended to, or will be next. Those before it are complete. */
    private long current;

    private long unfinishedBytes;

    /** The transaction that those bytes begin, if a reader may enter it. */
    private @Nullable OpenUnit open;
    /** What the last appender had in hand when the disk refused it. */
    private long unwrittenBytes;
    /** Whether the folder may hold more than {@link #segments}. */
    private boolean hasLeftovers;

    private Progress applied;
    private RelayOffset appliedPlace;
    private @Nullable RelayAppender appender;
    private Optional<String> damage = Optional.empty();

    /**
     * Opens the log and cuts it back to what continues the checkpoint.
     *
     * @param rules the digest of the filters in force
     */
    public RelayLog(Path folder, String rules, long maxBytes, Progress checkpoint) {
        this.folder = folder;
        this.files = new SegmentFiles(folder);
        this.diskWork = new DiskWork(files, this::wakeWaiters);
        this.rules = rules;
        this.maxBytes = maxBytes;
        this.end = checkpoint;
        this.applied = checkpoint;
        this.appliedPlace = new RelayOffset(0, 0);
        files.restrict();
        repair(checkpoint);
    }

    /** From now on this executor syncs and deletes segments, in place of the appending and the reading thread. */
    public void runDiskWorkOn(Executor executor) {
        diskWork.runOn(executor);
    }

    /** Reads the whole log again, drops what does not continue the checkpoint, and ends the present appender. */
    public synchronized void repair(Progress checkpoint) {
        endAppender();
        // Or the scan could take in a segment that is about to go.
        diskWork.deleteDiscarded();
        RelayScan scan = RelayScan.of(folder, rules, checkpoint);
        damage = scan.damage();
        damage.ifPresent(why -> LOG.warn(
                "A part of the relay log cannot be used: {}. What follows {} has to be received again.",
                why,
                scan.end().position()));
        segments.clear();
        segments.putAll(scan.segments);
        end = scan.end();
        current = Math.max(current, scan.highestNumber) + 1;
        applied = checkpoint;
        appliedPlace = requireNonNullElse(scan.start, new RelayOffset(current, 0));
        hasLeftovers = true;
        // The leftovers may be what fills the disk, and only the next write removes them.
        unwrittenBytes = 0;
        notifyAll();
    }

    /** Why the last repair lost changes that had been received, if it did. */
    public synchronized Optional<String> damage() {
        return damage;
    }

    /** The boundary after the last whole unit. */
    public Progress end() {
        return end;
    }

    /** The bytes on disk. */
    public synchronized long size() {
        return unfinishedBytes
                + diskWork.discardedBytes()
                + segments.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Starts appending at {@link #end}. What an earlier appender left unfinished is dropped. */
    public synchronized RelayAppender append() {
        if (endAppender()) {
            files.tryTrim(current, segments.get(current));
            current++;
            release(applied, appliedPlace);
        }
        if (unwrittenBytes > 0) {
            try {
                // Spares the upstream from sending, again and again, what has no place to go.
                files.requireSpace(unwrittenBytes);
            } catch (IOException e) {
                throw files.unwritable(e);
            }
            unwrittenBytes = 0;
        }
        appender = new RelayAppender(this, current, rules, end, Math.min(MAX_SEGMENT_BYTES, maxBytes / 4));
        return appender;
    }

    @CanIgnoreReturnValue
    private boolean endAppender() {
        RelayAppender old = appender;
        appender = null;
        unfinishedBytes = 0;
        withdrawOpenUnit();
        if (old != null) {
            old.abandon();
        }
        return old != null;
    }

    /** Tells a reader that the rest of the open transaction will not come from the present appender. */
    public synchronized void withdrawOpenUnit() {
        if (open != null) {
            open.withdraw();
            notifyAll();
        }
    }

    /**
     * The appender has written {@code wholeBytes} of whole units to its segment, and {@code fileBytes} in all. It names the
     * same {@code unfinished} unit until that has ended.
     */
    synchronized void publish(
            RelayAppender writer,
            Progress newEnd,
            long wholeBytes,
            long fileBytes,
            @Nullable OpenUnit unfinished,
            boolean complete) {
        requireCurrent(writer);
        if (wholeBytes > 0) {
            segments.put(current, wholeBytes);
        }
        end = newEnd;
        unfinishedBytes = fileBytes - wholeBytes;
        if (open != null && open != unfinished) {
            open.complete();
        }
        open = unfinished;
        if (complete) {
            current++;
        }
        notifyAll();
    }

    /** Under the lock, so that a replaced appender cannot create a file that its successor numbers the same. */
    synchronized FileChannel createSegment(RelayAppender writer, long number) throws IOException {
        requireCurrent(writer);
        if (hasLeftovers) {
            files.keepOnly(segments);
            hasLeftovers = false;
        }
        FileChannel channel = files.create(number);
        diskWork.syncFolder();
        return channel;
    }

    /** The appender could not extend its segment to {@code fileBytes}. */
    synchronized OutageException writeFailed(RelayAppender writer, long fileBytes, IOException cause) {
        requireCurrent(writer);
        unwrittenBytes = fileBytes - segments.getOrDefault(current, 0L);
        return files.unwritable(cause);
    }

    private void requireCurrent(RelayAppender writer) {
        if (writer != appender) {
            throw new OutageException("the relay log was cut back, and is being received again", null);
        }
    }

    /**
     * Whether to receive more. At the size cap the answer is no only while the applier has something whole to apply, or
     * a transaction larger than the cap would never finish.
     */
    public synchronized boolean hasRoom() {
        return size() < maxBytes || !hasUnitsAfter(appliedPlace);
    }

    /** Reads from a checkpoint on. If that does not lie at or after the last one released, the log is repaired. */
    public RelayReader read(Progress checkpoint) {
        // After a commit whose reply was lost it is one batch ahead, which is no reason to read gigabytes.
        try (RelayReader search = readFromApplied()) {
            if (search.skipTo(checkpoint)) {
                release(checkpoint, search.place());
            } else {
                repair(checkpoint);
            }
        }
        return readFromApplied();
    }

    private synchronized RelayReader readFromApplied() {
        return new RelayReader(this, folder, appliedPlace, applied);
    }

    /** Where a reader that stands at {@code place} may read up to: in its own segment, or else in the next. */
    synchronized Optional<RelayOffset> limitAfter(RelayOffset place) {
        Long length = segments.get(place.segment());
        if (length != null && length > place.offset()) {
            return Optional.of(new RelayOffset(place.segment(), length));
        }
        return Optional.ofNullable(segments.higherEntry(place.segment()))
                .map(next -> new RelayOffset(next.getKey(), next.getValue()));
    }

    /** The open transaction, if no whole unit lies between {@code place} and it. */
    synchronized Optional<OpenUnit> openUnitAfter(RelayOffset place) {
        return open == null || open.isWithdrawn() || hasUnitsAfter(place) ? Optional.empty() : Optional.of(open);
    }

    /** Whether the segment will get no more units. */
    synchronized boolean isComplete(long segment) {
        return segment < current;
    }

    private boolean hasUnitsAfter(RelayOffset place) {
        return limitAfter(place).isPresent();
    }

    /** The checkpoint has reached this boundary, so the segments before it can go. */
    public synchronized void release(Progress checkpoint, RelayOffset place) {
        applied = checkpoint;
        appliedPlace = place;
        while (!segments.isEmpty()) {
            Map.Entry<Long, Long> first = segments.firstEntry();
            if (first.getKey() >= current || new RelayOffset(first.getKey(), first.getValue()).compareTo(place) > 0) {
                break;
            }
            segments.remove(first.getKey());
            diskWork.discard(first.getKey(), first.getValue());
        }
        notifyAll();
    }

    private synchronized void wakeWaiters() {
        notifyAll();
    }

    /** Waits until {@link #hasRoom}, or for at most the timeout. */
    public void awaitRoom(Duration timeout) {
        await(this::hasRoom, timeout);
    }

    void awaitUnitsAfter(RelayOffset place, BooleanSupplier orElse, Duration timeout) {
        await(() -> hasUnitsAfter(place) || orElse.getAsBoolean(), timeout);
    }

    private synchronized void await(BooleanSupplier condition, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static void closeQuietly(@Nullable FileChannel channel) {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            LOG.debug("Could not close a relay segment", e);
        }
    }

    @Override
    public synchronized void close() {
        endAppender();
        diskWork.deleteDiscarded();
    }
}
