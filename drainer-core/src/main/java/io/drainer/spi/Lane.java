package io.drainer.spi;

import io.drainer.state.JournalConnection;

/** A connection on which one batch at a time is written and committed. After any failure it is spent. */
public interface Lane extends JournalConnection, AutoCloseable {
    /** Undoes the open transaction, if there is one, and so frees its locks. */
    void rollBack();

    /** Drops the connection, from any thread. What is not committed is rolled back. */
    void abort();

    /** Gives up a connection that is not in use. */
    @Override
    void close();
}
