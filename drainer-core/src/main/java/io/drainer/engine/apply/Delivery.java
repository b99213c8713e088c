package io.drainer.engine.apply;

/**
 * Puts batches into one kind of downstream and moves the checkpoint, in the order that makes a crash at any point safe.
 *
 * <pre>
 * store in the downstream    rows, checkpoint, COMMIT            one transaction: nothing is ever in doubt
 * store elsewhere            rows, mark, COMMIT, checkpoint      after a crash, the mark tells what was committed
 * non-transactional table    window, rows, then as above         its rows count before any COMMIT
 * log (files, Kafka)         entries, commit, checkpoint         after a crash, see LogConnection.resume
 * </pre>
 */
sealed interface Delivery permits TableDelivery, LogDelivery {
    Committer committer();

    /** The size at which the next batch is full. */
    BatchLimit batchLimit();

    /** Takes out of a unit what must not be applied, and notes whether the rest can be rolled back. */
    void classify(Batch unit);

    /** Takes the batch if it only moves the position, which can then be stored later. */
    boolean passOver(Batch batch);

    /**
     * Does what must precede the batch's write, and hands that to the committer.
     *
     * @param oneByOne see {@link io.drainer.spi.TableConnection#prepare}
     */
    void deliver(Batch batch, boolean oneByOne);

    /** Waits for the running batches, and gives up what it holds only for a heavy load. */
    void rest();

    /** Closes the connections that it has opened itself, so that the server counts no aborted ones. No batch may be running. */
    void closeFurtherLanes();

    /** Drops the connections that it has opened itself, from any thread. */
    void abort();
}
