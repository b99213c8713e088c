package io.drainer.mysql.binlog;

import static java.util.stream.Collectors.toMap;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.TransactionId;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.GtidEvent;
import io.drainer.mysql.binlog.event.UpstreamLookups;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads many past transactions, whose positions are of one kind, through one dump that starts at the first of them. */
final class FetchPass {
    /** A longer stretch of binlog without any of them costs more than a new dump, which starts behind it. */
    private static final long MAX_GAP_BYTES = 16 << 20;

    /** Those that have yet to be met, by their GTID or by the offset at which they start. */
    private final Map<Position, TransactionId> missing = new HashMap<>();

    private final UpstreamLookups.Keeper keeper;

    FetchPass(Collection<TransactionId> transactions, UpstreamLookups.Keeper keeper) {
        transactions.forEach(id -> missing.put(placeOf(id), id));
        this.keeper = keeper;
    }

    private static Position placeOf(TransactionId id) {
        if (id.position() instanceof BinlogOffset end) {
            return new BinlogOffset(end.file(), end.offset() - id.length());
        }
        return id.position() instanceof DomainGtids ? DomainGtids.of(List.of(gtidOf(id.position()))) : id.position();
    }

    private static Gtid gtidOf(Position position) {
        return ((DomainGtids) position).onlyMember().orElseThrow();
    }

    /** How many transactions a further {@link #run} would look for. */
    int left() {
        return keeper.hasRoom() ? missing.size() : 0;
    }

    /** Takes the connection over. */
    void run(Session upstream) {
        boolean byOffset = missing.keySet().iterator().next() instanceof BinlogOffset;
        Dump dump = start(upstream);
        BinlogOffset reached = null;
        long gap = 0;
        while (left() > 0 && gap < MAX_GAP_BYTES) {
            Event event = dump.next();
            if (event == null) {
                return;
            }
            // What the server leaves out of a dump by GTID it reads all the same, which shows in the offsets.
            gap += reached != null && reached.file().equals(event.file())
                    ? Math.max(0, event.endOffset() - reached.offset())
                    : event.length();
            boolean met = event.type().beginsTransaction() && fetch(dump, event, byOffset);
            gap = met ? 0 : gap;
            reached = met || reached != null ? event.end() : null;
        }
    }

    /** Returns whether the transaction that begins with this event is one of those that were missing. */
    private boolean fetch(Dump dump, Event first, boolean byOffset) {
        Position place = byOffset
                ? new BinlogOffset(first.file(), first.endOffset() - first.length())
                : GtidEvent.read(first).gtid();
        TransactionId id = place == null ? null : missing.get(place);
        if (id == null) {
            return false;
        }
        TransactionReader reader = new TransactionReader(dump, first);
        if (!reader.is(id)) {
            return false;
        }
        reader.bodyUpTo(keeper.maxBytesEach()).ifPresent(events -> keeper.keep(id, events));
        missing.remove(place);
        return true;
    }

    private Dump start(Session upstream) {
        Collection<Position> places = missing.keySet();
        Position any = places.iterator().next();
        if (any instanceof BinlogOffset) {
            return Dump.start(upstream, places.stream().reduce(any, (a, b) -> a.covers(b) ? b : a), false);
        }
        if (any instanceof GtidSet) {
            GtidSet wanted = (GtidSet) places.stream().reduce(any, Position::plus);
            return Dump.start(upstream, new BinlogState(upstream).executed().minus(wanted), false);
        }
        // Where a domain's numbers fall, the lowest need not be the first. The next run finds those that precede it.
        Map<Long, Gtid> lowest = places.stream()
                .map(FetchPass::gtidOf)
                .collect(toMap(Gtid::domain, gtid -> gtid, (a, b) -> a.exceeds(b) ? b : a));
        return Dump.startBefore(upstream, lowest.values(), new DomainState(upstream).end());
    }
}
