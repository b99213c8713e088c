package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.TransactionId;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The transaction whose events are arriving. It writes all of its unit but the Commit. After the GTID event comes one of:
 *
 * <pre>
 * statement                                 Begin Sql Commit
 * BEGIN body (Xid | COMMIT)                 Begin body Commit
 * BEGIN body ROLLBACK                       Begin Commit
 * XA START body XA END Xa_prepare           Begin Prepared Commit
 * the same, marked as one phase             Begin body Commit
 * XA COMMIT                                 Begin, the body that was prepared, Resolved Commit
 * XA ROLLBACK                               Begin Resolved Commit
 * </pre>
 *
 * MySQL 8 may pack all that into one compressed event. MariaDB logs neither BEGIN nor XA START, and sets a flag in the GTID
 * event instead. It may log an ALTER twice, as it starts and as it ends, and only one that ends in a commit counts.
 */
final class OpenTransaction {
    private final Event first;
    private final GtidEvent start;
    private final TransactionBody body;
    private final XaTransactions xa;
    private final EntryOutput output;

    private TransactionId id;
    private long length;
    private boolean ended;
    /** Whether its commit time is this server's own, should it turn out to be empty. */
    private boolean ownTime;
    /** Whether its Begin is written. That may wait for the first event which shows that it is not empty. */
    private boolean announced;

    private boolean hasBegin;
    /** After BEGIN, once it is announced: the point that ROLLBACK returns to. */
    private OptionalLong begun = OptionalLong.empty();
    /** Set by XA START. */
    private @Nullable String xid;
    /** Set by XA COMMIT. */
    private @Nullable String committedXid;

    /** @param start what the {@code first} event says */
    OpenTransaction(
            Event first,
            GtidEvent start,
            TransactionId id,
            TransactionBody body,
            XaTransactions xa,
            EntryOutput output) {
        this.first = first;
        this.start = start;
        this.id = id;
        this.body = body;
        this.xa = xa;
        this.output = output;
        length = first.length();
        ownTime = start.commitMicros() == start.immediateMicros();
        hasBegin = start.role() == GtidEvent.Role.BEGIN;
    }

    Event first() {
        return first;
    }

    TransactionId id() {
        return id;
    }

    boolean isEnded() {
        return ended;
    }

    /** Of one that has ended: false if it is empty, and nothing was written for it. */
    boolean isAnnounced() {
        return announced;
    }

    /** The XID that it commits, once that has been read. */
    Optional<String> committedXid() {
        return Optional.ofNullable(committedXid);
    }

    /** Does what the GTID event itself asks for. */
    void begin() {
        body.begin();
        if (id.position() instanceof BinlogOffset) {
            announce();
        }
        if (start.preparedXid() != null) {
            startXa(start.preparedXid());
        }
    }

    void accept(Event event) {
        long statedLength = start.transactionLength();
        length += event.length();
        require(statedLength == 0 || length <= statedLength, "a transaction is longer than its GTID event says");
        if (event.type() == EventType.COMPRESSED_TRANSACTION) {
            CompressedTransaction.unpack(event, inner -> {
                require(!ended, "a compressed transaction goes on after its end");
                step(inner);
            });
        } else {
            step(event);
        }
        event.finish();
        require(
                statedLength == 0 || ended == (length == statedLength),
                "a transaction does not end where its GTID event says");
    }

    private void announce() {
        announced = true;
        output.write(new Entry.Begin(id));
        if (hasBegin) {
            begun = OptionalLong.of(output.mark());
        }
    }

    /** Takes the event if the transaction is empty so far, and announces the transaction otherwise. */
    private boolean staysEmpty(Event event) {
        QueryEvent.Kind kind = event.type() == EventType.QUERY ? new QueryEvent(event).kind() : null;
        if (kind == QueryEvent.Kind.BEGIN && !hasBegin) {
            hasBegin = true;
        } else if (event.type() == EventType.VIEW_CHANGE) {
            ownTime = true;
        } else if (kind == QueryEvent.Kind.COMMIT && hasBegin && ownTime && id.position() instanceof GtidSet) {
            ended = true;
        } else {
            if (start.transactionLength() == 0) {
                // Replicas of these servers log a time of their own in the GTID event, and keep that of this event.
                id = new TransactionId(id.position(), id.commitMicros(), id.commitMicros() - event.micros());
            }
            announce();
        }
        return !announced;
    }

    private void step(Event event) {
        if (!announced && staysEmpty(event)) {
            return;
        }
        if (xid != null) {
            stepInXa(xid, event);
        } else if (event.type() == EventType.XID) {
            ended = true;
        } else if (event.type() != EventType.QUERY) {
            body.accept(event, output);
        } else if (begun.isPresent()) {
            statementAfterBegin(begun.getAsLong(), event);
        } else if (start.role() == GtidEvent.Role.UNCOMMITTED_ALTER) {
            ended = true;
        } else {
            firstStatement(event);
        }
    }

    private void firstStatement(Event event) {
        QueryEvent query = new QueryEvent(event);
        switch (query.kind()) {
            case BEGIN -> begun = OptionalLong.of(output.mark());
            case XA_START -> startXa(query.argument());
            case XA_COMMIT -> {
                committedXid = query.argument();
                xa.commit(query.argument(), held -> body.accept(held, output));
                endWith(new Entry.Resolved(query.argument()));
            }
            case XA_ROLLBACK -> {
                xa.rollBack(query.argument());
                endWith(new Entry.Resolved(query.argument()));
            }
            default -> {
                body.accept(event, output);
                ended = true;
            }
        }
    }

    private void statementAfterBegin(long mark, Event event) {
        switch (new QueryEvent(event).kind()) {
            case COMMIT -> ended = true;
            case ROLLBACK -> {
                // Rows of tables that cannot roll back are transactions of their own, unless a RollbackGuard finds
                // otherwise.
                output.rewind(mark);
                ended = true;
            }
            default -> {
                boolean leads = output.mark() == mark;
                body.accept(event, output);
                if (leads && start.role() == GtidEvent.Role.BEGIN) {
                    // A CREATE OR REPLACE ... SELECT that fails has dropped its table for good: DROP TABLE, ROLLBACK.
                    begun = OptionalLong.of(output.mark());
                }
            }
        }
    }

    private void startXa(String started) {
        xid = started;
        xa.start(started, id);
    }

    private void stepInXa(String started, Event event) {
        if (event.type().beginsTransaction() || event.type().describesFile()) {
            throw TransactionBody.outOfPlace(event);
        } else if (event.type() != EventType.XA_PREPARE) {
            xa.hold(started, event);
            return;
        }
        boolean onePhase = event.body().unsignedByte() != 0;
        if (onePhase) {
            xa.commit(started, held -> body.accept(held, output));
            ended = true;
        } else {
            endWith(new Entry.Prepared(started));
        }
    }

    private void endWith(Entry last) {
        output.write(last);
        ended = true;
    }
}
