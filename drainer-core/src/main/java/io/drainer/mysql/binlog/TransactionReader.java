package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.model.TransactionId;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.event.EmptyTransaction;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.EventType;
import io.drainer.mysql.binlog.event.GtidEvent;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads one past transaction through a dump that never waits for new ones. */
record TransactionReader(Dump dump, GtidEvent start, long bodyLength) {

    /** Takes the connection over. Empty if the server has no transaction at that position, or another one. */
    static Optional<TransactionReader> find(Session upstream, TransactionId id) {
        Optional<TransactionReader> found = id.position() instanceof BinlogOffset end
                ? byOffset(upstream, end, id.length())
                : byGtid(upstream, (GtidSet) id.position());
        return found.filter(reader -> reader.committedAs(id));
    }

    /**
     * Takes the connection over. Whether the server has the transaction of this id, and the other GTIDs of the id as empty
     * transactions. What it has purged is taken on trust.
     */
    static boolean hasHistory(Session upstream, TransactionId id) {
        if (!(id.position() instanceof GtidSet gtids)) {
            return find(upstream, id).isPresent();
        }
        BinlogState binlog = new BinlogState(upstream);
        GtidSet executed = binlog.executed();
        GtidSet unseen = gtids.minus(binlog.purged());
        boolean recognised = !unseen.equals(gtids);
        Dump dump = Dump.start(upstream, executed.minus(unseen), false);
        while (!unseen.isEmpty()) {
            TransactionReader reader = next(dump).orElse(null);
            if (reader == null) {
                if (executed.covers(unseen)) {
                    return false;
                }
                throw new OutageException(upstream.name() + " is still applying " + unseen.minus(executed), null);
            }
            if (reader.start.gtid() instanceof GtidSet gtid && unseen.covers(gtid)) {
                unseen = unseen.minus(gtid);
                if (reader.committedAs(id)) {
                    recognised = true;
                } else if (!reader.isEmpty()) {
                    return false;
                }
            }
        }
        return recognised;
    }

    /** Without an original commit time each replica has only its own, and there is nothing to compare. */
    private boolean committedAs(TransactionId id) {
        return start.commitMicros() == id.commitMicros()
                || (start.originalMicros() == 0 && id.position() instanceof GtidSet);
    }

    private boolean isEmpty() {
        EmptyTransaction body = new EmptyTransaction();
        readBody(body);
        return body.isEmpty();
    }

    private static Optional<TransactionReader> byOffset(Session upstream, BinlogOffset end, long length) {
        Dump dump = Dump.start(upstream, new BinlogOffset(end.file(), end.offset() - length), false);
        return next(dump).filter(reader -> reader.start.transactionLength() == length);
    }

    private static Optional<TransactionReader> byGtid(Session upstream, GtidSet gtid) {
        Dump dump = Dump.start(upstream, new BinlogState(upstream).executed().minus(gtid), false);
        // Others come first only if they are logged and their commit is still under way.
        Optional<TransactionReader> found = next(dump);
        while (found.isPresent() && !gtid.equals(found.get().start.gtid())) {
            found = next(dump);
        }
        return found;
    }

    private static Optional<TransactionReader> next(Dump dump) {
        for (Event event = dump.next(); event != null; event = dump.next()) {
            if (event.type().beginsTransaction()) {
                GtidEvent start = GtidEvent.read(event);
                return Optional.of(new TransactionReader(dump, start, start.transactionLength() - event.length()));
            }
        }
        return Optional.empty();
    }

    /** Hands over the events that follow the GTID event. */
    void readBody(Consumer<Event> events) {
        long left = bodyLength;
        while (left > 0) {
            Event event = dump.next();
            if (event == null) {
                throw new OutageException("the upstream ended a binlog dump inside a transaction", null);
            }
            if (event.type() != EventType.HEARTBEAT) {
                left -= event.length();
                events.accept(event);
            }
        }
    }
}
