package io.drainer.state;

import io.drainer.model.Progress;
import io.drainer.spi.LogConnection;
import org.jspecify.annotations.Nullable;

/**
 * A boundary of the change stream, and where it lies in a {@linkplain LogConnection log}.
 *
 * @param offset in the log's own terms; null if the log has had no part in this checkpoint, as at a first start
 */
public record LogPlace(Progress progress, @Nullable String offset) {
    /** Whether the position comes straight from {@code checkpoint set}, and so wins over any that the log holds. */
    public boolean isSetByHand() {
        return offset == null && progress.upstreamId().isEmpty();
    }
}
