package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.event.BinlogCursor;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.EventType;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.catalog.BinlogState;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One run through a server's binlog, as verified events. It ends with the connection that it was started on. */
final class Dump {
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration SILENCE = Duration.ofSeconds(10);

    /** No heartbeat is sent while the server opens one file after another to find where a GTID set ends. MariaDB
     * sends none either while it passes over what we hold, which it may do in one domain until it first catches up. */
    private static final Duration FIRST_SILENCE = Duration.ofSeconds(60);

    /** We stop reading while the relay log is full, and the server must not take that for a dead link too soon. */
    private static final Duration SERVER_PATIENCE = Duration.ofHours(1);

    private static final Set<EventType> ENDINGS = EnumSet.of(EventType.XID, EventType.QUERY, EventType.XA_PREPARE);

    /** What a server says of a file that ends inside an event. MariaDB leaves one so if it crashes while it writes. */
    static final String TRUNCATED = "truncated in the middle of event";

    static final String AFTER_A_CRASH =
            "if the upstream crashed while it wrote there, it has rolled that transaction back:"
                    + " name the start of the next file, as in binlog.000013:4, with `drainer checkpoint set`";

    private final String server;
    private final DumpChannel channel;
    private final BinlogCursor cursor;
    private final InputStream restOfEvent = new RestOfEvent();
    private final boolean byDomains;
    private boolean started;

    /** Whether an event has come that may have ended a transaction. */
    private boolean advanced;

    /** The offset to pass over events up to, where the server could not be asked to start there. */
    private long skipTo;

    private Dump(String server, DumpChannel channel, Position after) {
        this.server = server;
        this.channel = channel;
        byDomains = after instanceof DomainGtids;
        cursor = new BinlogCursor(after instanceof BinlogOffset);
        skipTo = after instanceof BinlogOffset offset && offset.offset() > DumpRequest.MAX_OFFSET ? offset.offset() : 0;
    }

    /** A session on a server whose binlog we can read. */
    static Session connect(Endpoint endpoint) {
        Session upstream = Session.open("upstream", endpoint);
        try {
            upstream.flavour().asUpstream().ifPresent(objection -> {
                throw objection.about(upstream.name());
            });
            if (!new BinlogState(upstream).isOn()) {
                throw new DrainerException(
                        ErrorCode.CHECK_FAILED,
                        upstream.name() + " writes no binlog",
                        Hosting.UNKNOWN.toEnableBinlog());
            }
            return upstream;
        } catch (RuntimeException e) {
            upstream.close();
            throw e;
        }
    }

    /**
     * Takes the session over; nothing but aborting it is possible afterwards.
     *
     * @param follow whether to wait for new transactions at the end of the binlog
     */
    static Dump start(Session upstream, Position after, boolean follow) {
        return start(upstream, after, DumpRequest.variables(upstream.flavour(), after), follow);
    }

    /**
     * As {@link #start}, on MariaDB, at these transactions or a little before them, and in the other domains after a position.
     *
     * @param transactions at most one of each domain
     */
    static Dump startBefore(Session upstream, Collection<Gtid> transactions, DomainGtids others) {
        List<Gtid> after = new ArrayList<>(others.lasts());
        for (Gtid transaction : transactions) {
            after.removeIf(last -> last.domain() == transaction.domain());
            after.add(new Gtid(transaction.domain(), transaction.server(), transaction.sequence() - 1));
        }
        return start(upstream, others, DumpRequest.forMariaDb(after, false), false);
    }

    private static Dump start(Session upstream, Position after, String variables, boolean follow) {
        // A server ends an older dump of the same replica, so every dump is a replica of its own.
        UUID replica = UUID.randomUUID();
        int replicaId = (int) replica.getLeastSignificantBits() | 1 << 30;
        if (replicaId == (int) new BinlogState(upstream).serverId()) {
            replicaId ^= 1;
        }
        // Variables go by two names, before and since MySQL 8.0.26. NONE holds only until a file states its checksum.
        upstream.execute("""
                SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',
                    @master_heartbeat_period = %1$s, @source_heartbeat_period = %1$s,
                    @slave_uuid = '%2$s', @replica_uuid = '%2$s', SESSION net_write_timeout = %3$s
                """.formatted(HEARTBEAT.toNanos(), replica, SERVER_PATIENCE.toSeconds()) + variables);
        try {
            DumpChannel channel = new DumpChannel(upstream.socket());
            channel.setTimeout(FIRST_SILENCE);
            channel.send(DumpRequest.encode(upstream.flavour(), after, follow, replicaId));
            return new Dump(upstream.name(), channel, after);
        } catch (IOException e) {
            throw outage(upstream.name(), e);
        }
    }

    /** Waits for the next event, or returns null if the server has ended the dump. */
    @Nullable
    Event next() {
        Event event = read();
        while (skipTo != 0 && event != null) {
            if (event.endOffset() == skipTo) {
                skipTo = 0;
            } else if (event.endOffset() > skipTo || cursor.isIdle()) {
                throw new DrainerException(
                        ErrorCode.WRONG_UPSTREAM,
                        "no event starts at %s:%d".formatted(event.file(), skipTo),
                        "choose the start of a transaction with `drainer checkpoint set`");
            }
            event = read();
        }
        return event;
    }

    /** Whether {@link #next} would return without waiting. */
    boolean hasArrived() {
        try {
            return channel.hasArrived();
        } catch (IOException e) {
            throw outage(server, e);
        }
    }

    /** Whether the last event said that the server has nothing more for now. */
    boolean isIdle() {
        return cursor.isIdle();
    }

    private @Nullable Event read() {
        cursor.finishEvent();
        try {
            byte[] bytes = channel.read();
            Event event = bytes == null ? null : cursor.next(bytes, restOfEvent);
            if (!started && (!byDomains || cursor.isIdle())) {
                started = true;
                channel.setTimeout(SILENCE);
            }
            advanced |= byDomains && event != null && ENDINGS.contains(event.type());
            return event;
        } catch (IOException e) {
            throw outage(server, e);
        } catch (SQLException e) {
            throw refusal(new SqlFailure(e));
        }
    }

    /** Its readers take an {@link IOException} for damage, so it reports a lost connection as an outage. */
    private final class RestOfEvent extends InputStream {
        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int start, int length) {
            try {
                channel.readOn(target, start, length);
                return length;
            } catch (IOException e) {
                throw outage(server, e);
            }
        }
    }

    private static OutageException outage(String server, IOException failure) {
        String cause = failure instanceof SocketTimeoutException ? "it sends no heartbeat" : failure.getMessage();
        return new OutageException(server + " is unavailable: " + cause, failure);
    }

    /** The server has one code for nearly all that ends a dump, so only its words tell the cases apart. */
    private RuntimeException refusal(SqlFailure failure) {
        String words = failure.describe();
        if (failure.error() == ServerError.UNKNOWN_ERROR
                || words.contains("same server_uuid")
                || words.contains("memory allocation failed")) {
            return new OutageException(server + " ended the binlog dump: " + words, failure.cause());
        }
        if (failure.error() != ServerError.CANNOT_READ_BINLOG) {
            return failure.toException(server);
        }
        if (words.contains(TRUNCATED)) {
            // From the last whole transaction, a dump by MariaDB's GTIDs starts in the next file.
            String problem = "%s has a binlog file that ends inside an event (%s)".formatted(server, words);
            return advanced
                    ? new OutageException(problem, failure.cause())
                    : new DrainerException(ErrorCode.WRONG_UPSTREAM, problem, AFTER_A_CRASH, failure.cause());
        }
        if (words.contains("missing the GTID") || words.contains("not in the master's binlog")) {
            return new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s has diverged, or its binlog begins later: it does not have the GTID at which this node stands (%s)"
                            .formatted(server, words),
                    "correct a mistyped position; otherwise " + PositionCheck.AFTER_A_DIVERGENCE,
                    failure.cause());
        }
        if (words.contains("purged") || words.contains("Could not find first log file")) {
            return new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "%s has purged binlogs that this node needs (%s)".formatted(server, words),
                    PositionCheck.AFTER_A_PURGE,
                    failure.cause());
        }
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "%s cannot send its binlog from this node's position (%s)".formatted(server, words),
                GtidModes.remedy(words)
                        .orElse(
                                "remove the cause that the server names, or choose another position with `drainer checkpoint set`"),
                failure.cause());
    }
}
