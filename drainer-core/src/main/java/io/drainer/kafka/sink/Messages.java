package io.drainer.kafka.sink;

import io.drainer.model.Entry;

/** Turns a change stream into the messages of one format. */
interface Messages {
    void write(Entry entry);

    /** Sends what is held back. The stream stands between two units. */
    default void flush() {}

    /** The commit ts of the last message, in a format that has them. */
    default long lastCommitTs() {
        return 0;
    }
}
