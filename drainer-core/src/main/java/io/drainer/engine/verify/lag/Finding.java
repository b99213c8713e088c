package io.drainer.engine.verify.lag;

import io.drainer.spi.verify.Unsettled;
import org.jspecify.annotations.Nullable;

/**
 * Something that is not the same on the two sides.
 *
 * @param doubt why lag might explain it; null if it cannot
 */
public record Finding<T>(T what, @Nullable String doubt) {
    public boolean certain() {
        return doubt == null;
    }

    /** Throws {@link Unsettled} if it is in doubt. */
    public void requireCertain() {
        if (doubt != null) {
            throw new Unsettled(doubt);
        }
    }
}
