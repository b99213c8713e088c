package io.drainer.engine.apply;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * When a batch is full. Up to three are in memory at a time.
 *
 * @param bytes by their size in the relay log
 */
public record BatchLimits(int rows, long bytes) {
    public BatchLimits {
        checkArgument(rows > 0 && bytes > 0, "batch limits are positive");
    }

    /** Large enough to make a commit's cost vanish, and small enough for this JVM's heap. */
    public static BatchLimits forHeap(int rows) {
        return new BatchLimits(rows, Math.min(4L << 20, Runtime.getRuntime().maxMemory() / 128));
    }

    boolean reachedBy(int rowCount, long byteCount) {
        return rowCount >= rows || byteCount >= bytes;
    }
}
