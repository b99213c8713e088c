package io.drainer.spi.copy;

/** A copy in progress. */
public interface CopyJob extends AutoCloseable {
    /** Works for a moment, and records what has been finished. */
    void step();

    /** Whether anything has been copied, or tried in earnest. Until then an outage must not count as over. */
    boolean hasBegun();

    @Override
    void close();
}
