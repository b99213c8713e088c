package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Trait;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that begins every transaction, also on a server without GTIDs.
 *
 * @param gtid null for an anonymous transaction
 * @param originalMicros when it committed on the server that first ran it; 0 if that server was too old to say
 * @param immediateMicros when it committed on this server. MySQL 5.7 and MariaDB tell only the second in which the
 *     committing statement began.
 * @param transactionLength the bytes of the transaction in this server's binlog, this event included; 0 if the server
 *     does not say, so that only a {@link TransactionExtent} finds its end
 * @param preparedXid the XID, if this event stands in place of an XA START
 */
public record GtidEvent(
        @Nullable Position gtid,
        long originalMicros,
        long immediateMicros,
        long transactionLength,
        Role role,
        @Nullable String preparedXid) {
    private static final long ORIGINAL_FOLLOWS = 1L << 55;
    private static final long MAX_TRANSACTION_LENGTH = 1L << 60;

    private static final int LOGICAL_CLOCK_LENGTH = 17;

    /** What the event does beside numbering the transaction. On MySQL that is nothing. */
    public enum Role {
        NONE,
        /** It stands in place of BEGIN or XA START. */
        BEGIN,
        /** It says that the statement which follows only starts a two-phase ALTER, or takes one back. */
        UNCOMMITTED_ALTER
    }

    public static GtidEvent read(Event event) {
        try {
            return switch (event.type()) {
                case MARIADB_GTID -> MariaDbGtid.read(event);
                case TAGGED_GTID -> readTagged(event);
                default -> readPlain(event);
            };
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, event.file(), event.endOffset());
        }
    }

    public long commitMicros() {
        return originalMicros != 0 ? originalMicros : immediateMicros;
    }

    GtidEvent withLength(long length) {
        return new GtidEvent(gtid, originalMicros, immediateMicros, length, role, preparedXid);
    }

    private static GtidEvent readPlain(Event event) {
        ByteReader body = event.body();
        body.skip(1); // flags
        UUID server = new UUID(body.bigEndian(8), body.bigEndian(8));
        long number = body.littleEndian(8);
        GtidSet gtid = event.type() == EventType.GTID ? gtid(server, "", number) : null;
        body.skip(LOGICAL_CLOCK_LENGTH);
        if (!body.hasMore() && !event.writer().has(Trait.TRANSACTION_LENGTHS)) {
            return new GtidEvent(gtid, 0, event.micros(), 0, Role.NONE, null);
        }
        long immediate = body.littleEndian(7);
        long original = (immediate & ORIGINAL_FOLLOWS) != 0 ? body.littleEndian(7) : immediate;
        return new GtidEvent(
                gtid, original, immediate & ~ORIGINAL_FOLLOWS, possibleLength(body.packed(), event), Role.NONE, null);
    }

    private static long possibleLength(long length, Event event) {
        require(length > event.length() && length < MAX_TRANSACTION_LENGTH, "a transaction has an impossible length");
        return length;
    }

    /** Numbered fields in rising order, of which only the original commit time may be missing. */
    private static GtidEvent readTagged(Event event) {
        ByteReader body = event.body();
        for (int header = 0; header < 3; header++) {
            body.variable(); // the format's version, the size, and the last field that a reader must know
        }
        field(body, 0); // flags
        ByteBuffer server = ByteBuffer.allocate(16).put((byte) field(body, 1));
        while (server.hasRemaining()) {
            server.put((byte) body.variable());
        }
        long signedNumber = field(body, 2);
        require((signedNumber & 1) == 0, "a transaction has a negative number");
        String tag = body.text(field(body, 3));
        field(body, 4); // the logical clock
        field(body, 5);
        long immediate = field(body, 6);
        long original = immediate;
        long next = body.variable();
        if (next == 7) {
            original = body.variable();
            next = body.variable();
        }
        require(next == 8, "a tagged GTID lacks the length of its transaction");
        return new GtidEvent(
                gtid(new UUID(server.getLong(0), server.getLong(8)), tag, signedNumber >>> 1),
                original,
                immediate,
                possibleLength(body.variable(), event),
                Role.NONE,
                null);
    }

    @CanIgnoreReturnValue
    private static long field(ByteReader body, int number) {
        require(body.variable() == number, "a tagged GTID lacks a field");
        return body.variable();
    }

    private static GtidSet gtid(UUID server, String tag, long number) {
        try {
            return GtidSet.of(new GtidSet.Origin(server, tag), number);
        } catch (IllegalArgumentException e) {
            throw new MalformedBytesException("a GTID has an impossible tag or number", e);
        }
    }
}
