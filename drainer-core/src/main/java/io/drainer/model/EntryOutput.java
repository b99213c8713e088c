package io.drainer.model;

/** Takes a change stream. Nothing of a unit counts until its last entry is written. */
public interface EntryOutput {
    void write(Entry entry);

    /** A point inside the open transaction to {@link #rewind} to. */
    long mark();

    /** Takes back the rows and statements written since the mark, as ROLLBACK TO SAVEPOINT does. */
    void rewind(long mark);
}
