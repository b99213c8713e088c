package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.checkpoint.BinlogOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * A transaction that does not state its length, in a stream by file and offset. Its Begin has to name the offset at
 * which it ends, so its events wait here until that is known. Most transactions end before they fill the room. The end
 * of a longer one is looked for over a second connection, so the upstream sends that one twice.
 */
final class HeldTransaction {
    static final int MAX_BYTES = 4 << 20;

    private final Event first;
    private final UpstreamLookups upstream;
    private final TransactionExtent extent;
    private final List<Event> events = new ArrayList<>();
    /** Whether the second connection has found that it has no end. */
    private boolean cutShort;

    /** @param first its GTID event */
    HeldTransaction(Event first, UpstreamLookups upstream) {
        this.first = first;
        this.upstream = upstream;
        extent = new TransactionExtent(first);
    }

    /** Takes its next event, and gives the length of the whole transaction once that is known. */
    OptionalLong add(Event event) {
        TransactionExtent.State state = extent.accept(event);
        if (state == TransactionExtent.State.CUT) {
            throw TransactionBody.outOfPlace(event);
        }
        if (cutShort) {
            require(state == TransactionExtent.State.OPEN, "a transaction has an end that a second reading lacked");
            return OptionalLong.empty();
        }
        events.add(event);
        if (state == TransactionExtent.State.ENDED) {
            return OptionalLong.of(extent.length());
        }
        if (extent.length() + (long) events.size() * Event.OVERHEAD_IN_MEMORY <= MAX_BYTES) {
            event.makeWhole();
            return OptionalLong.empty();
        }
        OptionalLong length = upstream.lengthAt(new BinlogOffset(first.file(), first.startOffset()));
        cutShort = length.isEmpty();
        return length;
    }

    Event first() {
        return first;
    }

    /** Those that have followed the GTID event. */
    List<Event> events() {
        return events;
    }
}
