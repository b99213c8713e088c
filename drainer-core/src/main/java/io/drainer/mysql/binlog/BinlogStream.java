package io.drainer.mysql.binlog;

import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.event.Assembler;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.UpstreamLookups;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.SourceStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A dump that follows the binlog, as a change stream. */
final class BinlogStream implements SourceStream {
    /** How much one poll takes in, so that its caller gets to publish and report during a backlog. */
    private static final int POLL_BYTES = 1 << 20;

    /** An idle server sends a heartbeat every second, and each look for a reset is a login. */
    private static final int POLLS_BETWEEN_LOOKS = 60;

    private static final int POLLS_BEFORE_FIRST_LOOK = 10;

    private static final Pattern FIRST_FILE = Pattern.compile("\\.0*1$");

    private final Session upstream;
    private final SideConnections lookups;
    private final Assembler assembler;
    private final @Nullable UnloggedTransactions unlogged;
    private final Dump dump;
    private final boolean hidesCascades;
    private final String id;
    private final String incarnation;

    private Entry.@Nullable Bind bind;
    /** Set until the first event has told where a dump by MariaDB's GTIDs begins. */
    private @Nullable UnsentEvents unsent;

    private long idlePolls;
    private volatile boolean closed;

    /** Takes the connection over. */
    BinlogStream(Session upstream, Endpoint endpoint, Progress from, Predicate<TableName> wanted) {
        this.upstream = upstream;
        id = new BinlogState(upstream).id();
        bind = id.equals(from.upstreamId()) ? null : new Entry.Bind(id);
        incarnation = new BinlogState(upstream).incarnation();
        Catalog catalog = new Catalog(upstream);
        hidesCascades = !catalog.logsCascades();
        lookups = new SideConnections(endpoint, catalog.globals(UpstreamLookups.GLOBALS));
        assembler = new Assembler(from, wanted, lookups);
        unlogged = from.position() instanceof DomainGtids held ? new UnloggedTransactions(upstream, held) : null;
        unsent = from.position() instanceof DomainGtids held ? new UnsentEvents(lookups, held) : null;
        dump = Dump.start(upstream, from.position(), true);
    }

    @Override
    public boolean poll(EntryOutput output) {
        try {
            long taken = 0;
            Event event;
            do {
                event = next();
                if (unsent != null) {
                    unsent.requireNoLossBefore(event.end());
                    unsent = null;
                }
                if (bind != null) {
                    output.write(bind);
                    bind = null;
                }
                if (unlogged != null) {
                    unlogged.accept(event);
                }
                assembler.accept(event, output);
                taken += event.length();
            } while (taken < POLL_BYTES && dump.hasArrived());
            if (dump.isIdle()
                    && ++idlePolls % POLLS_BETWEEN_LOOKS == POLLS_BEFORE_FIRST_LOOK
                    && FIRST_FILE.matcher(event.file()).find()) {
                requireNoReset();
            }
            return dump.isIdle();
        } catch (OutOfMemoryError e) {
            // An event is allocated in one piece, so failing to leaves the heap as it was.
            throw new DrainerException(
                    ErrorCode.UNDECODABLE_EVENT,
                    "the heap of %d MiB has no room for the next binlog event of %s"
                            .formatted(Runtime.getRuntime().maxMemory() >> 20, upstream.name()),
                    "start Java with an -Xmx of several times the largest row",
                    e);
        }
    }

    /**
     * A reset gives a new file the name of the first. A dump that was in the old one does not notice, and sends heartbeats as
     * if there were nothing new.
     */
    private void requireNoReset() {
        if (lookups.incarnationOf(id).filter(now -> !now.equals(incarnation)).isPresent()) {
            throw new OutageException(upstream.name() + " may have reset its binlog", null);
        }
    }

    /** An XID that stayed pending would keep the node waiting for rows that the upstream is free to purge. */
    @Override
    public List<Entry> passOver(Position transaction) {
        return assembler.failedXaCommit().orElseGet(() -> SourceStream.super.passOver(transaction));
    }

    @Override
    public boolean hidesCascades() {
        return hidesCascades;
    }

    @Override
    public Optional<String> incarnation() {
        return Optional.of(incarnation);
    }

    private Event next() {
        if (closed) {
            throw new OutageException("the stream from " + upstream.name() + " was closed", null);
        }
        Event event = dump.next();
        if (event == null) {
            throw new OutageException(upstream.name() + " ended the binlog dump", null);
        }
        return event;
    }

    @Override
    public void close() {
        closed = true;
        upstream.abort();
        lookups.abort();
        assembler.close();
    }
}
