package io.drainer.engine.apply;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.spi.TableSink;

/**
 * How a node applies.
 *
 * @param batchRows a batch is full with this many rows
 * @param batchBytes or with this many bytes of the relay log
 * @param lanes the most connections on which batches run at once
 * @param safeMode overwrite rows that are not as a change expects, instead of stopping
 */
public record ApplySettings(int batchRows, long batchBytes, int lanes, boolean safeMode) {
    public static final int MAX_LANES = TableSink.MAX_LANES;

    public ApplySettings {
        checkArgument(batchRows > 0 && batchBytes > 0, "batch limits are positive");
        checkArgument(lanes >= 1 && lanes <= MAX_LANES, "there are 1 to %s lanes, not %s", MAX_LANES, lanes);
    }

    /** With batches that are large enough to make a commit's cost vanish, and small enough for this JVM's heap. */
    public ApplySettings(int batchRows, int lanes, boolean safeMode) {
        this(batchRows, Math.min(4L << 20, Runtime.getRuntime().maxMemory() / 128), lanes, safeMode);
    }
}
