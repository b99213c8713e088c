package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.binlog.event.Event.CHECKSUM_LENGTH;
import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.CharMatcher;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Follows one dump from event to event: verifies checksums, and keeps the file and offset.
 *
 * <p>A header holds only the low 32 bits of an offset, and one large transaction can make a file longer than that. So
 * offsets are found by adding up lengths, and the header serves as a check. MariaDB 11.4 and later leave it
 * at 0 inside a transaction.
 */
public final class BinlogCursor {
    private static final int CHECKSUM_CRC32 = 1;
    private static final int VERSION_LENGTH = 50;

    private final boolean contiguous;
    private final CRC32 crc = new CRC32();

    // Each file's format description says whether checksums follow. A dump is asked to send none before the first.
    private boolean checksums;
    private Flavour writer = Flavour.ofLogged(0);
    private String file = "";
    private long offset = BinlogOffset.FIRST_EVENT;
    private boolean idle;
    private @Nullable EventTail tail;

    /** @param contiguous false for a dump by GTID, where the server leaves out what we have */
    public BinlogCursor(boolean contiguous) {
        this.contiguous = contiguous;
    }

    /**
     * Takes over the next event, or its {@linkplain Event#lengthOfHead head}.
     *
     * @param rest what follows a head
     */
    public Event next(byte[] bytes, InputStream rest) {
        try {
            int length = length(bytes);
            int bodyEnd = verify(bytes, length, rest);
            move(bytes, length, Math.min(bodyEnd, bytes.length));
            return new Event(bytes, tail, bodyEnd, file, offset, writer);
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, file, offset);
        }
    }

    /** Passes over what has not been read of the last event, so that the next one can be. */
    public void finishEvent() {
        try {
            if (tail != null) {
                tail.finish();
            }
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, file, offset);
        }
    }

    /** Whether the last event was the heartbeat of a server that waits for new transactions. */
    public boolean isIdle() {
        return idle;
    }

    private static int length(byte[] bytes) {
        long stated = bytes.length < Event.HEADER_LENGTH ? -1 : ByteReader.littleEndian(bytes, Event.LENGTH_AT, 4);
        require(
                stated == bytes.length || (stated <= Integer.MAX_VALUE && Event.lengthOfHead(stated) == bytes.length),
                "an event is not as long as its header says");
        return (int) stated;
    }

    /** Returns where the body ends. The checksum of a long event is left to its tail. */
    private int verify(byte[] bytes, int length, InputStream rest) {
        if (typeOf(bytes) == EventType.FORMAT_DESCRIPTION) {
            int algorithm = bytes[bytes.length - CHECKSUM_LENGTH - 1];
            require(algorithm == 0 || algorithm == CHECKSUM_CRC32, "the file has an unknown kind of checksum");
            checksums = algorithm == CHECKSUM_CRC32;
        }
        int bodyEnd = checksums ? length - CHECKSUM_LENGTH : length;
        tail = length == bytes.length ? null : new EventTail(rest, bodyEnd - bytes.length, checksums ? crc : null);
        if (!checksums) {
            return bodyEnd;
        }
        crc.reset();
        crc.update(bytes, 0, Math.min(bodyEnd, bytes.length));
        require(
                tail != null
                        || (bodyEnd >= Event.HEADER_LENGTH
                                && crc.getValue() == ByteReader.littleEndian(bytes, bodyEnd, CHECKSUM_LENGTH)),
                "an event does not match its checksum");
        return bodyEnd;
    }

    private void move(byte[] bytes, int length, int bodyEnd) {
        EventType type = typeOf(bytes);
        long stated = ByteReader.littleEndian(bytes, Event.END_OFFSET_AT, 4);
        // MySQL sends heartbeats also while it passes over transactions that we hold, but their offsets move.
        idle = type == EventType.HEARTBEAT
                && (contiguous || (int) stated == (int) offset || writer.has(Trait.DOMAIN_GTIDS));
        if (type == EventType.FORMAT_DESCRIPTION) {
            writer = writerOf(new ByteReader(bytes, Event.HEADER_LENGTH, bodyEnd));
        }
        if (type == EventType.ROTATE) {
            rotate(new ByteReader(bytes, Event.HEADER_LENGTH, bodyEnd));
        } else if (stated == 0 && writer.has(Trait.DOMAIN_GTIDS)) {
            offset += type == EventType.HEARTBEAT || isRepeatedDescription(type, stated) ? 0 : length;
        } else if (!contiguous) {
            offset = stated;
        } else if (type != EventType.HEARTBEAT && !isRepeatedDescription(type, stated)) {
            require((int) (offset + length) == (int) stated, "an event is not where its header says");
            offset += length;
        }
    }

    /** A dump that starts inside a file is sent the events that describe its format all the same. */
    private static boolean isRepeatedDescription(EventType type, long statedOffset) {
        return (type == EventType.FORMAT_DESCRIPTION || type == EventType.START_ENCRYPTION) && statedOffset == 0;
    }

    private static Flavour writerOf(ByteReader description) {
        description.skip(2); // the version of the format
        return Flavour.of(CharMatcher.is('\0').trimTrailingFrom(description.text(VERSION_LENGTH)));
    }

    private void rotate(ByteReader body) {
        long start = body.littleEndian(8);
        String name = body.text(body.remaining());
        require(
                start >= BinlogOffset.FIRST_EVENT && name.matches(".{1,500}\\.[0-9]{1,10}"),
                "a rotation names no binlog file");
        file = name;
        offset = start;
    }

    private static EventType typeOf(byte[] bytes) {
        return EventType.of(bytes[Event.TYPE_AT] & 0xFF);
    }
}
