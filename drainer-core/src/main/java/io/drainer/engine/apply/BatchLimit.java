package io.drainer.engine.apply;

/** A size in row changes and in bytes of the relay log, whichever is reached first. */
record BatchLimit(int changes, long bytes) {
    /** That of any batch, and so of a slice. */
    static BatchLimit of(ApplySettings settings) {
        return new BatchLimit(settings.batchRows(), settings.batchBytes());
    }

    boolean isReachedBy(Batch batch) {
        return isReachedBy(batch.rowCount, batch.bytes);
    }

    boolean isReachedBy(int someChanges, long someBytes) {
        return someChanges >= changes || someBytes >= bytes;
    }
}
