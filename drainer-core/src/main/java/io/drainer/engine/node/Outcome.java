package io.drainer.engine.node;

import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import org.jspecify.annotations.Nullable;

/** How a node's run ended. Its checkpoint is null if it never got as far as reading it. */
public sealed interface Outcome {
    default @Nullable Progress checkpoint() {
        return null;
    }

    /** Why it was refused or has stopped, if either. */
    default @Nullable DrainerException failure() {
        return this instanceof Refused refused
                ? refused.reason()
                : this instanceof Stopped stopped ? stopped.reason() : null;
    }

    /** It reached its goal. That of a plain run is to be asked to stop. */
    record Done(@Nullable Progress checkpoint) implements Outcome {}

    /** It was asked to stop before it had reached its goal. */
    record Interrupted(@Nullable Progress checkpoint) implements Outcome {}

    /** It did not start, and changed no data and no position. */
    record Refused(DrainerException reason) implements Outcome {}

    /** Replication stopped. */
    record Stopped(DrainerException reason, @Nullable Progress checkpoint) implements Outcome {}
}
