package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.Ascii;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions that await their outcome. Their rows are logged at XA PREPARE and may be applied only at XA COMMIT,
 * any time later. Small ones wait in memory. The others, and all after a restart, are fetched from the upstream again.
 * One that was prepared before the node began is looked for in the earlier binlog.
 */
final class XaTransactions {
    private static final int MAX_BYTES_EACH = 1 << 20;
    private static final int MAX_BYTES_IN_ALL = 8 << 20;

    private final UpstreamLookups upstream;
    private final Position start;
    private final Map<String, Held> waiting = new HashMap<>();
    private long heldBytes;

    /** One transaction, with its events for as long as they fit. */
    private static final class Held {
        final TransactionId id;

        @Nullable
        List<Event> events;

        long bytes;

        Held(TransactionId id, @Nullable List<Event> events) {
            this.id = id;
            this.events = events;
        }
    }

    XaTransactions(Progress from, UpstreamLookups upstream) {
        this.upstream = upstream;
        this.start = from.position();
        from.prepared().forEach((xid, id) -> waiting.put(xid, new Held(id, null)));
    }

    void start(String xid, TransactionId id) {
        require(!waiting.containsKey(xid), "an XA transaction starts while another with its XID has no logged outcome");
        waiting.put(xid, new Held(id, new ArrayList<>()));
    }

    void hold(String xid, Event event) {
        Held held = requireNonNull(waiting.get(xid));
        if (held.events == null) {
            return;
        }
        held.events.add(event);
        held.bytes += event.length() + Event.OVERHEAD_IN_MEMORY;
        heldBytes += event.length() + Event.OVERHEAD_IN_MEMORY;
        if (!event.isWhole() || held.bytes > MAX_BYTES_EACH || heldBytes > MAX_BYTES_IN_ALL) {
            release(held);
        }
    }

    /** Hands over the events between the transaction's start and its end, and forgets it. */
    void commit(String xid, Consumer<Event> body) {
        Held held = requireNonNullElseGet(waiting.remove(xid), () -> preparedBeforeStart(xid));
        if (held.events != null) {
            held.events.forEach(body);
            release(held);
        } else {
            upstream.fetchAgain(held.id, event -> replay(event, body));
        }
    }

    private Held preparedBeforeStart(String xid) {
        return upstream.findPrepared(xid, start)
                .map(id -> new Held(id, null))
                .orElseThrow(
                        () -> new DrainerException(
                                ErrorCode.UNSUPPORTED_CHANGE,
                                "XA transaction %s commits, but it was prepared before this node's start, in a binlog that has been purged"
                                        .formatted(Ascii.truncate(xid, 300, "...")),
                                "pass over it with `drainer skip`, then bring in its rows with 'drainer recopy' of the tables that it wrote"));
    }

    void rollBack(String xid) {
        Held held = waiting.remove(xid);
        if (held != null) {
            release(held);
        }
    }

    private static void replay(Event event, Consumer<Event> body) {
        if (event.type() == EventType.COMPRESSED_TRANSACTION) {
            CompressedTransaction.unpack(event, inner -> replay(inner, body));
        } else if (event.type() != EventType.XA_PREPARE) {
            body.accept(event);
        }
    }

    private void release(Held held) {
        heldBytes -= held.bytes;
        held.bytes = 0;
        held.events = null;
    }
}
