package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.model.TransactionId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds in one binlog file the last that became of an XID up to a position. An XID may be used again and again. */
public final class XidSearch {
    /** Longer than any statement that names an XID, with its settings. */
    private static final int LONGEST_STATEMENT = 2048;

    private final String xid;
    private final Position upTo;

    /** The transaction whose events are arriving, unless it lies beyond the position. */
    private @Nullable TransactionId current;

    private @Nullable TransactionId prepared;
    private boolean mentioned;

    public XidSearch(String xid, Position upTo) {
        this.xid = xid;
        this.upTo = upTo;
    }

    public void accept(Event event) {
        if (event.type().beginsTransaction()) {
            GtidEvent start = GtidEvent.read(event);
            BinlogOffset end =
                    new BinlogOffset(event.file(), event.endOffset() - event.length() + start.transactionLength());
            Position position = upTo instanceof BinlogOffset ? end : start.gtid();
            current = position == null || upTo.covers(position)
                    ? new TransactionId(end, start.commitMicros(), start.transactionLength())
                    : null;
        } else if (current != null) {
            within(current, event);
        }
    }

    private void within(TransactionId transaction, Event event) {
        if (event.type() == EventType.COMPRESSED_TRANSACTION) {
            CompressedTransaction.unpack(event, inner -> within(transaction, inner));
        } else if (event.type() == EventType.QUERY && event.length() < LONGEST_STATEMENT) {
            QueryEvent query = new QueryEvent(event);
            if (query.argument().equals(xid) && query.kind() != QueryEvent.Kind.XA_END) {
                mentioned = true;
                prepared = query.kind() == QueryEvent.Kind.XA_START ? transaction : null;
            }
        } else if (event.type() == EventType.XA_PREPARE && transaction.equals(prepared)) {
            boolean onePhase = event.body().unsignedByte() != 0;
            prepared = onePhase ? null : transaction;
        }
    }

    /** Whether this file names the XID. If it does not, an earlier file has the answer. */
    public boolean isMentioned() {
        return mentioned;
    }

    /** Where the XID was prepared, by file and offset, if it then still awaited its outcome. */
    public Optional<TransactionId> prepared() {
        return Optional.ofNullable(prepared);
    }
}
