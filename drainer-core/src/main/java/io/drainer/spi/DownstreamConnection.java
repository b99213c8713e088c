package io.drainer.spi;

/** A node's way into the downstream. It is never silently replaced, and after any failure it is spent. */
public sealed interface DownstreamConnection extends AutoCloseable permits TableConnection, LogConnection {
    /** Drops the connection, from any thread. What is not committed is rolled back. */
    @Override
    void close();
}
