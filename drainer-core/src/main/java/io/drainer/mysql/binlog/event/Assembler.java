package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into the units of a change stream, one for each {@linkplain OpenTransaction transaction}. A Commit is
 * written only for an event that ends a transaction, and where the GTID event states a length, only if exactly that much
 * has arrived. Between transactions, a position by file and offset advances over every event, so that it reaches the
 * upstream's own and leaves a finished file before that is purged.
 *
 * <p>A replica keeps the commit time of each transaction, which makes the last one a fingerprint of the history. But each
 * member of a group logs a view change by its own clock, and an empty transaction is often committed on each server by
 * hand. In a GTID set, those therefore {@linkplain TransactionId extend the id} of the transaction before them.
 */
public final class Assembler {
    private static final Entry COMMIT = new Entry.Commit();

    private final UpstreamLookups upstream;
    private final TransactionBody body;
    private final XaTransactions xa;
    private final TransactionIds ids;
    private final Position start;

    // At most one of these three is set.
    private @Nullable OpenTransaction open;
    private @Nullable HeldTransaction held;
    private @Nullable SuspectedGap gap;

    /** The id of the server that wrote this file. It has replicated the transactions that bear another. */
    private long writerId;

    private Position advancedTo;
    private @Nullable TransactionId last;

    /** Positions will be of the same kind as the one in {@code from}. */
    public Assembler(Progress from, Predicate<TableName> wanted, UpstreamLookups upstream) {
        this.upstream = upstream;
        body = new TransactionBody(wanted, upstream);
        xa = new XaTransactions(from, upstream);
        start = from.position();
        ids = new TransactionIds(start);
        advancedTo = start;
        last = from.last();
    }

    /** After an exception, this assembler must not be given more. */
    public void accept(Event event, EntryOutput output) {
        try {
            if (gap != null && !gap.isDispelledBy(event)) {
                return;
            }
            gap = null;
            ids.learnFrom(event);
            if (!event.reportsProgress()) {
                dispatch(event, output);
            }
        } catch (MalformedBytesException e) {
            throw placed(Event.undecodable(e, event.file(), event.endOffset()));
        } catch (DrainerException e) {
            throw placed(e);
        }
    }

    /** After a failure in an XA COMMIT: the unit that settles its XID, without its rows. */
    public Optional<List<Entry>> failedXaCommit() {
        return Optional.ofNullable(open)
                .flatMap(failed -> failed.committedXid()
                        .map(xid -> List.of(new Entry.Begin(failed.id()), new Entry.Resolved(xid), COMMIT)));
    }

    /** Frees what it keeps on disk. May be called from any thread. */
    public void close() {
        xa.close();
    }

    private DrainerException placed(DrainerException fault) {
        return open == null ? fault : fault.in(open.id().position());
    }

    private void dispatch(Event event, EntryOutput output) {
        if (open != null && !endsFileOfMariaDb(event)) {
            within(open, event, output);
        } else if (open != null) {
            gap = new CutTransaction(open.first(), true);
            open = null;
        } else if (held != null && !endsFileOfMariaDb(event)) {
            hold(held, event, output);
        } else if (held != null) {
            gap = new CutTransaction(held.first(), false);
            held = null;
        } else if (!event.type().beginsTransaction()) {
            between(event, output);
        } else {
            GtidEvent gtid = GtidEvent.read(event);
            if (gtid.transactionLength() == 0 && start instanceof BinlogOffset) {
                held = new HeldTransaction(event, upstream);
            } else {
                begin(event, gtid, output);
            }
        }
    }

    /** A file that a crash has ended has no rotation of its own. MySQL cuts such a file back to its last whole transaction. */
    private static boolean endsFileOfMariaDb(Event event) {
        return event.type() == EventType.ROTATE
                && event.isMadeUp()
                && event.writer().has(Trait.DOMAIN_GTIDS);
    }

    private void between(Event event, EntryOutput output) {
        event.finish();
        if (event.type() == EventType.INCIDENT) {
            if (!(start instanceof DomainGtids)) {
                throw LoggedIncident.fault(event);
            }
            gap = new LoggedIncident(event);
        } else if (event.type() == EventType.FORMAT_DESCRIPTION) {
            writerId = event.serverId();
        } else if (!event.type().describesFile()) {
            TransactionBody.requireIgnorable(event);
        }
        // MariaDB cannot start a dump of an encrypted file between its first two events.
        boolean mayStartHere =
                event.type() != EventType.FORMAT_DESCRIPTION || !event.writer().has(Trait.DOMAIN_GTIDS);
        if (start instanceof BinlogOffset && mayStartHere) {
            BinlogOffset after = event.end();
            if (!advancedTo.covers(after)) {
                advancedTo = after;
                output.write(new Entry.Advance(after));
            }
        }
    }

    private void hold(HeldTransaction transaction, Event event, EntryOutput output) {
        OptionalLong length = transaction.add(event);
        if (length.isPresent()) {
            held = null;
            begin(transaction.first(), GtidEvent.read(transaction.first()).withLength(length.getAsLong()), output);
            transaction.events().forEach(waiting -> accept(waiting, output));
        }
    }

    private void begin(Event event, GtidEvent gtid, EntryOutput output) {
        boolean mayMixEngines = event.type() == EventType.MARIADB_GTID && event.serverId() != writerId;
        EntryOutput guarded = mayMixEngines ? new RollbackGuard(upstream, output) : output;
        open = new OpenTransaction(event, gtid, ids.next(event, gtid), body, xa, guarded);
        open.begin();
    }

    private void within(OpenTransaction transaction, Event event, EntryOutput output) {
        transaction.accept(event);
        if (!transaction.isEnded()) {
            return;
        }
        if (transaction.isAnnounced()) {
            last = transaction.id();
            output.write(COMMIT);
        } else {
            writeEmpty(transaction.id().position(), output);
        }
        open = null;
    }

    /** With no transaction before it there is no fingerprint, and an empty one makes none. */
    private void writeEmpty(Position gtid, EntryOutput output) {
        if (last == null) {
            output.write(new Entry.Advance(gtid));
        } else {
            last = new TransactionId(last.position().plus(gtid), last.commitMicros(), last.length());
            output.write(new Entry.Begin(last));
            output.write(COMMIT);
        }
    }
}
