package io.drainer.relay;

import io.drainer.model.TransactionId;

/**
 * A transaction of rows whose beginning is in the relay log, and whose end has yet to be received. A reader may
 * {@linkplain RelayReader#enter enter} it, but what it reads there counts only once the unit {@link #isWhole}.
 *
 * <p>A unit that does not become whole is withdrawn: by a rewind, by a statement among its rows, or because its appender has
 * failed or is replaced. That always comes before any of its bytes change, so a reader that finds it not withdrawn after a
 * read has read what was appended. Neither outcome is ever reversed. Shared between the two threads of the log.
 */
public final class OpenUnit {
    private enum State {
        OPEN,
        WHOLE,
        WITHDRAWN
    }

    /** How much of the unit can be read, and where that ends. */
    record Extent(long rows, long bytes, RelayOffset end) {}

    private final TransactionId id;
    private volatile Extent extent;
    private volatile State state = State.OPEN;

    OpenUnit(TransactionId id, Extent extent) {
        this.id = id;
        this.extent = extent;
    }

    public TransactionId id() {
        return id;
    }

    /** The row changes that have been appended so far. */
    public long rows() {
        return extent.rows();
    }

    /** The size of the entries that have been appended so far, from the Begin on. */
    public long bytes() {
        return extent.bytes();
    }

    /** Whether all of it is in the log now, with nothing taken back. */
    public boolean isWhole() {
        return state == State.WHOLE;
    }

    /** Whether what was read of it is void. The transaction may still become a whole unit, for a new reader. */
    public boolean isWithdrawn() {
        return state == State.WITHDRAWN;
    }

    RelayOffset end() {
        return extent.end();
    }

    void extend(Extent larger) {
        extent = larger;
    }

    void complete() {
        settle(State.WHOLE);
    }

    void withdraw() {
        settle(State.WITHDRAWN);
    }

    private synchronized void settle(State outcome) {
        if (state == State.OPEN) {
            state = outcome;
        }
    }
}
