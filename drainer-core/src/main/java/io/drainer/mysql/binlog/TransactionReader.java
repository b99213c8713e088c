package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.event.EmptyTransaction;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.EventType;
import io.drainer.mysql.binlog.event.GtidEvent;
import io.drainer.mysql.binlog.event.TransactionExtent;
import io.drainer.mysql.binlog.event.TransactionExtent.State;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one past transaction through a dump that never waits for new ones. */
final class TransactionReader {
    private final Dump dump;
    private final GtidEvent start;
    private final TransactionExtent extent;
    private State state = State.OPEN;

    /** The events that were read to tell which transaction this is, and have yet to be handed over. */
    private final List<Event> opening = new ArrayList<>();

    TransactionReader(Dump dump, Event first) {
        this.dump = dump;
        this.start = GtidEvent.read(first);
        this.extent = new TransactionExtent(first);
    }

    /** Takes the connection over. Empty if the server has no transaction at that position, or another one. */
    static Optional<TransactionReader> find(Session upstream, TransactionId id) {
        if (id.position() instanceof BinlogOffset end) {
            return byOffset(upstream, end, id);
        }
        return id.position() instanceof DomainGtids
                ? inDomain(upstream, id, new DomainState(upstream).end())
                : byGtid(upstream, (GtidSet) id.position()).filter(reader -> reader.committedAs(id));
    }

    /** Takes the connection over. The id of the last transaction of the position's busiest domain, if the server has it. */
    static Optional<TransactionId> lastBefore(Session upstream, DomainGtids position) {
        return position.lasts().stream()
                .max(Comparator.comparing(Gtid::sequence, Long::compareUnsigned))
                .flatMap(last -> inDomain(upstream, last, position, reader -> true)
                        .map(reader -> {
                            Event change = reader.firstChange();
                            long committed = reader.start.commitMicros();
                            List<Gtid> domain = position.gtids().stream()
                                    .filter(gtid -> gtid.domain() == last.domain())
                                    .toList();
                            return new TransactionId(
                                    DomainGtids.of(domain),
                                    committed,
                                    change == null ? 0 : committed - change.micros());
                        }));
    }

    /** Takes the connection over. The length of the transaction that starts here; empty if it was cut short. */
    static OptionalLong lengthAt(Session upstream, BinlogOffset start) {
        TransactionReader reader = next(Dump.start(upstream, start, false)).orElseThrow(TransactionReader::endedEarly);
        reader.readOn(event -> {});
        return reader.state == State.ENDED ? OptionalLong.of(reader.extent.length()) : OptionalLong.empty();
    }

    /**
     * Takes the connection over. Whether the server has the transaction of this id, and the other GTIDs of the id as empty
     * transactions. What it has purged is taken on trust.
     *
     * @param held the position that the transaction is the last of
     */
    static boolean hasHistory(Session upstream, TransactionId id, Position held) {
        if (held instanceof DomainGtids domains) {
            // MariaDB holds back a few events until more follow, so it must not be asked to pass over a long backlog.
            return inDomain(upstream, id, domains).isPresent();
        }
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

    /** Whether this transaction, which stands at the id's position, is the one that the id was made for. */
    boolean is(TransactionId id) {
        if (!(id.position() instanceof BinlogOffset)) {
            return committedAs(id);
        }
        // Where the GTID event states no length, that of a large transaction is not worth reading it for.
        return start.commitMicros() == id.commitMicros()
                && (start.transactionLength() == 0 || start.transactionLength() == id.length());
    }

    /** For an id by GTID, which a replica may have logged at another time than the server that it came from. */
    private boolean committedAs(TransactionId id) {
        if (start.transactionLength() != 0) {
            // MySQL 8 has no original commit time for what came from 5.7, so there is nothing to compare.
            return start.commitMicros() == id.commitMicros() || start.originalMicros() == 0;
        }
        Event change = firstChange();
        if (change == null && id.position() instanceof GtidSet) {
            // An empty transaction has no id of its own in a GTID set, so this one stands in for another.
            return false;
        }
        return start.commitMicros() == id.commitMicros()
                || (change != null && change.micros() == id.commitMicros() - id.length());
    }

    /** The first event that is neither BEGIN nor COMMIT, or null if the transaction is empty. */
    private @Nullable Event firstChange() {
        EmptyTransaction soFar = new EmptyTransaction();
        for (Event event = read(); event != null; event = read()) {
            opening.add(event);
            soFar.accept(event);
            if (!soFar.isEmpty()) {
                return event;
            }
        }
        return null;
    }

    private boolean isEmpty() {
        EmptyTransaction body = new EmptyTransaction();
        readBody(body);
        return body.isEmpty();
    }

    private static Optional<TransactionReader> byOffset(Session upstream, BinlogOffset end, TransactionId id) {
        long offset = end.offset() - id.length();
        Dump dump = Dump.start(upstream, new BinlogOffset(end.file(), offset), false);
        return next(dump).filter(reader -> reader.is(id));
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

    private static Optional<TransactionReader> inDomain(Session upstream, TransactionId id, DomainGtids others) {
        Gtid wanted = ((DomainGtids) id.position()).onlyMember().orElseThrow();
        return inDomain(upstream, wanted, others, reader -> reader.committedAs(id));
    }

    /** A GTID comes twice if a crash has cut its first transaction short. */
    private static Optional<TransactionReader> inDomain(
            Session upstream, Gtid wanted, DomainGtids others, Predicate<TransactionReader> fits) {
        Dump dump = Dump.startBefore(upstream, List.of(wanted), others);
        for (Optional<TransactionReader> found = next(dump); found.isPresent(); found = next(dump)) {
            if (found.get().start.gtid() instanceof DomainGtids position) {
                Gtid gtid = position.onlyMember().orElseThrow();
                if (gtid.equals(wanted) && fits.test(found.get())) {
                    return found;
                } else if (!gtid.equals(wanted) && gtid.reaches(wanted)) {
                    break;
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<TransactionReader> next(Dump dump) {
        for (Event event = dump.next(); event != null; event = dump.next()) {
            if (event.type().beginsTransaction()) {
                return Optional.of(new TransactionReader(dump, event));
            }
        }
        return Optional.empty();
    }

    /** Hands over the events that follow the GTID event. */
    void readBody(Consumer<Event> events) {
        opening.forEach(events);
        opening.clear();
        readOn(events);
        if (state == State.CUT) {
            throw new DrainerException(
                    ErrorCode.UNDECODABLE_EVENT,
                    "the upstream's binlog has lost the end of a transaction that it once had",
                    PositionCheck.AFTER_A_LOSS);
        }
    }

    /** The events that follow the GTID event. Empty if they take more memory than this, or lack their end. */
    Optional<List<Event>> bodyUpTo(int maxBytes) {
        List<Event> events = new ArrayList<>(opening);
        long bytes = opening.stream().mapToLong(Event::bytesInMemory).sum();
        while (bytes <= maxBytes) {
            Event event = read();
            if (event == null) {
                return state == State.ENDED ? Optional.of(events) : Optional.empty();
            }
            events.add(event);
            bytes += event.bytesInMemory();
        }
        return Optional.empty();
    }

    private void readOn(Consumer<Event> events) {
        for (Event event = read(); event != null; event = read()) {
            events.accept(event);
        }
    }

    /** Null after the last event of the transaction. */
    private @Nullable Event read() {
        while (state == State.OPEN) {
            Event event = dump.next();
            if (event == null) {
                throw endedEarly();
            }
            // MariaDB says where a dump has begun only after its first GTID event, if it has passed over no
            // transaction.
            if (event.type() != EventType.HEARTBEAT && event.type() != EventType.GTID_LIST) {
                state = extent.accept(event);
                return state == State.CUT ? null : event;
            }
        }
        return null;
    }

    private static OutageException endedEarly() {
        return new OutageException("the upstream ended a binlog dump inside a transaction", null);
    }
}
