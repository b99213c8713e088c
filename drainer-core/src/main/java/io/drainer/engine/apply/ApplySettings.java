package io.drainer.engine.apply;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * How a node applies.
 *
 * @param batchRows a batch is full with this many rows; up to three batches are in memory at a time
 * @param batchBytes or with this many bytes of the relay log
 * @param safeMode overwrite rows that are not as a change expects, instead of stopping
 */
public record ApplySettings(int batchRows, long batchBytes, boolean safeMode) {
    public ApplySettings {
        checkArgument(batchRows > 0 && batchBytes > 0, "batch limits are positive");
    }

    /** With batches that are large enough to make a commit's cost vanish, and small enough for this JVM's heap. */
    public ApplySettings(int batchRows, boolean safeMode) {
        this(batchRows, Math.min(4L << 20, Runtime.getRuntime().maxMemory() / 128), safeMode);
    }
}
