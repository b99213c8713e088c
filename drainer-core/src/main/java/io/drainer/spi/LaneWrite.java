package io.drainer.spi;

/** The rows of whole transactions, divided by whether they depend on a write that has not been committed yet. */
public interface LaneWrite {
    /** How much of the work depends on no such write, from 0 to 1. */
    double shareAhead();

    /** Starts a transaction, and writes that part. It may be called again after a rollback. */
    void runAhead(Lane lane);

    /** Writes the rest in the same transaction. Every earlier write must have been committed. */
    void runInTurn(Lane lane);
}
