package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.GtidSet;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that begins every transaction, also on a server without GTIDs.
 *
 * @param gtid null for an anonymous transaction
 * @param originalMicros when it committed on the server that first ran it; 0 if that server was too old to say
 * @param immediateMicros when it committed on this server
 * @param transactionLength the bytes of the transaction in this server's binlog, this event included
 * @param serverVersion of the server that logged it, as in 80402; 0 if that is too old to say
 */
public record GtidEvent(
        @Nullable GtidSet gtid, long originalMicros, long immediateMicros, long transactionLength, int serverVersion) {
    private static final long ORIGINAL_FOLLOWS = 1L << 55;
    private static final long MAX_TRANSACTION_LENGTH = 1L << 60;

    public static GtidEvent read(Event event) {
        try {
            GtidEvent read = event.type() == EventType.TAGGED_GTID ? readTagged(event.body()) : readPlain(event);
            require(
                    read.transactionLength > event.length() && read.transactionLength < MAX_TRANSACTION_LENGTH,
                    "a transaction has an impossible length");
            return read;
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, event.file(), event.endOffset());
        }
    }

    public long commitMicros() {
        return originalMicros != 0 ? originalMicros : immediateMicros;
    }

    private static GtidEvent readPlain(Event event) {
        ByteReader body = event.body();
        body.skip(1); // flags
        UUID server = new UUID(body.bigEndian(8), body.bigEndian(8));
        long number = body.littleEndian(8);
        require(body.remaining() > 17, "a transaction was logged by a server older than MySQL 8.0");
        body.skip(17); // the logical clock
        long immediate = body.littleEndian(7);
        long original = (immediate & ORIGINAL_FOLLOWS) != 0 ? body.littleEndian(7) : immediate;
        return new GtidEvent(
                event.type() == EventType.GTID ? gtid(server, "", number) : null,
                original,
                immediate & ~ORIGINAL_FOLLOWS,
                body.packed(),
                body.remaining() < 4 ? 0 : (int) body.littleEndian(4) & Integer.MAX_VALUE);
    }

    /** Numbered fields in rising order, of which only the original commit time may be missing. */
    private static GtidEvent readTagged(ByteReader body) {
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
                body.variable(),
                (int) field(body, 9));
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
