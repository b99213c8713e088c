package io.drainer.mysql.binlog.event;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.Ascii;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions that await their outcome. Their rows are logged at XA PREPARE and may be applied only at XA COMMIT,
 * any time later. Small ones wait in memory. The others, and all after a restart, are fetched from the upstream again.
 * One that was prepared before the node began is looked for in the earlier binlog.
 *
 * <p>The first commit that needs a fetch brings all others along into a {@link Spool}, since their commits may come in any
 * order. One that the spool lacks, such as a large one, gets a connection of its own. Only that fetch can stop the node.
 */
final class XaTransactions {
    /** Beside a larger transaction, a connection for it costs little. */
    static final int MAX_BYTES_EACH = 1 << 20;

    private static final int MAX_BYTES_IN_ALL = 8 << 20;
    private static final long MAX_BYTES_SPOOLED = 256 << 20;

    private final UpstreamLookups upstream;
    private final Position start;
    private final Map<String, Held> waiting = new HashMap<>();

    /** Those that a search of the binlog before the start has come across. The stream may have settled them since. */
    private final Map<String, TransactionId> beforeStart = new HashMap<>();

    /**
     * The XIDs for which the binlog before the start has nothing more to give. MariaDB logs an XA COMMIT even if the XA
     * PREPARE was not logged, and that commit must not get the rows of an earlier transaction with its XID.
     */
    private final Set<String> claimed = new HashSet<>();

    /** Those that are neither in memory nor known to be large, and that no fetch has looked for yet. */
    private final Set<TransactionId> unfetched = new HashSet<>();

    private final Spool spool = new Spool(Path.of(System.getProperty("java.io.tmpdir")), MAX_BYTES_SPOOLED);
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
        claimed.addAll(from.prepared().keySet());
        unfetched.addAll(from.prepared().values());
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
        held.bytes += event.bytesInMemory();
        heldBytes += event.bytesInMemory();
        if (!event.isWhole() || held.bytes > MAX_BYTES_EACH) {
            release(held);
        } else if (heldBytes > MAX_BYTES_IN_ALL) {
            release(held);
            unfetched.add(held.id);
        }
    }

    /** Hands over the events between the transaction's start and its end, and forgets it. */
    void commit(String xid, Consumer<Event> body) {
        Held held = requireNonNullElseGet(waiting.remove(xid), () -> preparedBeforeStart(xid));
        if (held.events != null) {
            held.events.forEach(body);
            release(held);
        } else {
            fetch(held.id, event -> replay(event, body));
        }
    }

    private void fetch(TransactionId id, Consumer<Event> events) {
        if (unfetched.contains(id)) {
            // The stream's ids may be GTIDs, where a search gives offsets.
            Set<TransactionId> alike = unfetched.stream()
                    .filter(other -> other.position().getClass().isInstance(id.position()))
                    .collect(toImmutableSet());
            unfetched.removeAll(alike);
            if (alike.size() > 1) {
                upstream.fetchTogether(alike, spool);
            }
        }
        spool.take(id).ifPresentOrElse(kept -> kept.forEach(events), () -> upstream.fetchAgain(id, events));
    }

    private Held preparedBeforeStart(String xid) {
        if (!claimed.add(xid)) {
            throw lacksRows(xid, "its XA PREPARE was not logged");
        }
        if (!beforeStart.containsKey(xid)) {
            upstream.findPrepared(xid, start).forEach((found, id) -> {
                if (beforeStart.putIfAbsent(found, id) == null && (found.equals(xid) || !claimed.contains(found))) {
                    unfetched.add(id);
                }
            });
        }
        return Optional.ofNullable(beforeStart.get(xid))
                .map(id -> new Held(id, null))
                .orElseThrow(
                        () -> lacksRows(
                                xid,
                                "it was prepared before this node's start, in a binlog that has been purged, or was not logged"));
    }

    private static DrainerException lacksRows(String xid, String why) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "XA transaction %s commits, but %s".formatted(Ascii.truncate(xid, 300, "..."), why),
                "pass over it with `drainer skip`, then bring in its rows with 'drainer recopy' of the tables that it wrote");
    }

    void rollBack(String xid) {
        Held held = waiting.remove(xid);
        if (held != null) {
            release(held);
        } else {
            claimed.add(xid);
        }
        TransactionId id = held != null ? held.id : beforeStart.get(xid);
        if (id != null) {
            unfetched.remove(id);
            spool.forget(id);
        }
    }

    /** May be called from any thread. */
    void close() {
        spool.close();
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
