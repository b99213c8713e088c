package io.drainer.engine.node;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a node runs for.
 *
 * @param standby wait for a live owner to go, instead of being refused
 * @param giveUpAfter how long an outage may last; null for ever
 */
public record Goal(Until until, boolean standby, @Nullable Duration giveUpAfter) {
    public enum Until {
        STOPPED,
        /** All that the upstream had committed at the start is applied. For a node without one, that is its relay log. */
        CAUGHT_UP
    }
}
