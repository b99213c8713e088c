package io.drainer.spi;

/** What to do when the downstream's rows are not what a change expects. */
public enum WriteMode {
    /** Stop. */
    EXACT,
    /** Overwrite them, as {@code safe-mode} asks. */
    OVERWRITE,
    /** The changes may have been applied before: overwrite, and refuse those for which a second time is not harmless. */
    REPLAY
}
