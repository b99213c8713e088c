package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.model.TransactionId;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds in one binlog file the last that became of an XID up to a position, and by the way the other XA transactions that
 * then awaited their outcome. An XID may be used again and again.
 */
public final class XidSearch {
    /** Longer than any statement that names an XID, with its settings. */
    private static final int LONGEST_STATEMENT = 2048;

    private final String xid;
    private final Position upTo;
    private DomainGtids reached = DomainGtids.EMPTY;
    /** The transaction whose events are arriving, unless it lies beyond the position. */
    private @Nullable Candidate current;

    private final Map<String, TransactionId> prepared = new HashMap<>();
    private final Set<String> settled = new HashSet<>();
    private boolean mentioned;

    /** What a transaction does to an XID. It counts only if the transaction was written to its end. */
    private static final class Candidate {
        final GtidEvent start;
        final TransactionExtent extent;

        @Nullable
        String xid;

        boolean settles;
        boolean prepares;

        Candidate(GtidEvent start, TransactionExtent extent) {
            this.start = start;
            this.extent = extent;
        }
    }

    public XidSearch(String xid, Position upTo) {
        this.xid = xid;
        this.upTo = upTo;
    }

    public void accept(Event event) {
        try {
            if (event.type().beginsTransaction()) {
                begin(event);
            } else if (current != null) {
                step(current, event);
            }
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, event.file(), event.endOffset());
        }
    }

    private void begin(Event event) {
        GtidEvent start = GtidEvent.read(event);
        Position position = upTo instanceof BinlogOffset ? event.end() : step(start);
        current = null;
        if (position == null || upTo.covers(position)) {
            current = new Candidate(start, new TransactionExtent(event));
            current.xid = start.preparedXid();
            current.prepares = current.xid != null;
        }
    }

    /** MariaDB's sequence numbers may fall, and then a GTID alone does not say what came before it. */
    private @Nullable Position step(GtidEvent start) {
        if (start.gtid() instanceof DomainGtids gtid) {
            DomainGtids step = reached.stepTo(gtid.onlyMember().orElseThrow()).orElse(gtid);
            reached = reached.plus(step);
            return upTo instanceof DomainGtids ? step : null;
        }
        return upTo instanceof DomainGtids ? null : start.gtid();
    }

    private void step(Candidate transaction, Event event) {
        TransactionExtent.State state = transaction.extent.accept(event);
        within(transaction, event);
        String named = transaction.xid;
        if (state == TransactionExtent.State.ENDED && named != null) {
            mentioned |= named.equals(xid);
            if (transaction.prepares) {
                prepared.put(
                        named,
                        new TransactionId(event.end(), transaction.start.commitMicros(), transaction.extent.length()));
            } else if (prepared.remove(named) == null && transaction.settles) {
                settled.add(named);
            }
        }
        if (state != TransactionExtent.State.OPEN) {
            current = null;
        }
    }

    private void within(Candidate transaction, Event event) {
        if (event.type() == EventType.COMPRESSED_TRANSACTION) {
            CompressedTransaction.unpack(event, inner -> within(transaction, inner));
        } else if (event.type() == EventType.QUERY && event.length() < LONGEST_STATEMENT) {
            QueryEvent query = new QueryEvent(event);
            boolean starts = query.kind() == QueryEvent.Kind.XA_START;
            if (starts || query.kind() == QueryEvent.Kind.XA_COMMIT || query.kind() == QueryEvent.Kind.XA_ROLLBACK) {
                transaction.xid = query.argument();
                transaction.prepares = starts;
                transaction.settles = !starts;
            }
        } else if (event.type() == EventType.XA_PREPARE && transaction.prepares) {
            boolean onePhase = event.body().unsignedByte() != 0;
            transaction.prepares = !onePhase;
        }
    }

    /** Whether this file names the XID. If it does not, an earlier file has the answer. */
    public boolean isMentioned() {
        return mentioned;
    }

    /** Where those were prepared, by file and offset, whose outcome this file lacks. */
    public Map<String, TransactionId> prepared() {
        return prepared;
    }

    /** The XIDs whose outcome this file has, although it has not prepared them. */
    public Set<String> settledFromEarlierFiles() {
        return settled;
    }
}
