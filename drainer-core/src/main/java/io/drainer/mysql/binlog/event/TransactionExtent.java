package io.drainer.mysql.binlog.event;

import io.drainer.mysql.codec.MalformedBytesException;

/**
 * Follows the events of one transaction to find its end. MySQL 8 states a transaction's length. On MySQL 5.7 and MariaDB
 * it ends with an Xid event, an XA prepare, COMMIT or ROLLBACK, or with its first statement if nothing has opened it.
 */
public final class TransactionExtent {
    /** What an event is to the transaction. */
    public enum State {
        /** More of the transaction follows. */
        OPEN,
        /** The event is its last. */
        ENDED,
        /** The event is no part of it, so the transaction was never written to its end. */
        CUT
    }

    private final long statedLength;
    private long length;
    private boolean opened;

    /** @param first the transaction's GTID event */
    public TransactionExtent(Event first) {
        GtidEvent start = GtidEvent.read(first);
        statedLength = start.transactionLength();
        length = first.length();
        opened = start.role() == GtidEvent.Role.BEGIN;
    }

    public State accept(Event event) {
        if (event.reportsProgress()) {
            return State.OPEN;
        }
        if (event.type().beginsTransaction() || event.type().describesFile()) {
            return State.CUT;
        }
        length += event.length();
        try {
            return (statedLength != 0 ? length >= statedLength : ends(event)) ? State.ENDED : State.OPEN;
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, event.file(), event.endOffset());
        }
    }

    /** The bytes so far, with those of the GTID event. */
    public long length() {
        return length;
    }

    private boolean ends(Event event) {
        return switch (event.type()) {
            case XID, XA_PREPARE -> true;
            case INCIDENT -> !opened;
            case QUERY -> ends(new QueryEvent(event).kind());
            default -> false;
        };
    }

    private boolean ends(QueryEvent.Kind kind) {
        opened |= kind == QueryEvent.Kind.BEGIN || kind == QueryEvent.Kind.XA_START;
        return !opened || kind == QueryEvent.Kind.COMMIT || kind == QueryEvent.Kind.ROLLBACK;
    }
}
