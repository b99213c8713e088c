package io.drainer.mysql.binlog.event;

import static com.google.common.base.Preconditions.checkState;
import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.server.Flavour;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One event, with a whole header, and the place in the binlog that follows it. Of a long one only the head is read at
 * first. The rest takes memory only if the {@link #body} is asked for, so a row outside the filter can have any size.
 */
public final class Event {
    static final int HEADER_LENGTH = 19;
    static final int TYPE_AT = 4;
    static final int SERVER_ID_AT = 5;
    static final int LENGTH_AT = 9;
    static final int END_OFFSET_AT = 13;
    static final int FLAGS_AT = 17;
    static final int CHECKSUM_LENGTH = 4;
    /** The server cannot send a larger event. */
    static final int MAX_LENGTH = (1 << 30) + (1 << 16);
    /** What an event that is kept takes, beside its bytes. */
    static final int OVERHEAD_IN_MEMORY = 64;

    private static final int MADE_UP = 0x20;
    private static final int IGNORABLE = 0x80;
    private static final int MAX_WHOLE_LENGTH = 1 << 20;
    private static final int HEAD_LENGTH = 256;

    private byte[] bytes;
    private @Nullable EventTail tail;
    private final int bodyEnd;
    private final String file;
    private final long endOffset;
    private final Flavour writer;

    /** @param tail null if the bytes are the whole event */
    Event(byte[] bytes, @Nullable EventTail tail, int bodyEnd, String file, long endOffset, Flavour writer) {
        this.bytes = bytes;
        this.tail = tail;
        this.bodyEnd = bodyEnd;
        this.file = file;
        this.endOffset = endOffset;
        this.writer = writer;
    }

    /** How many bytes to read at first of an event of this length. */
    public static int lengthOfHead(long length) {
        return length > MAX_WHOLE_LENGTH ? HEAD_LENGTH : (int) length;
    }

    public EventType type() {
        return EventType.of(typeCode());
    }

    int typeCode() {
        return bytes[TYPE_AT] & 0xFF;
    }

    /** With header and checksum. */
    public int length() {
        return (int) ByteReader.littleEndian(bytes, LENGTH_AT, 4);
    }

    /** What it takes to keep it. */
    public long bytesInMemory() {
        return (long) length() + OVERHEAD_IN_MEMORY;
    }

    /** After a rotation, the new file. */
    public String file() {
        return file;
    }

    /** Where the next event starts. */
    public long endOffset() {
        return endOffset;
    }

    /** The {@link #file} and the {@link #endOffset}. */
    public BinlogOffset end() {
        return new BinlogOffset(file, endOffset);
    }

    long startOffset() {
        return endOffset - length();
    }

    /** The server that wrote this file, which may have been upgraded since. */
    public Flavour writer() {
        return writer;
    }

    /** Of the server that first ran the transaction. */
    long serverId() {
        return ByteReader.littleEndian(bytes, SERVER_ID_AT, 4);
    }

    /** The {@link #seconds} in Unix microseconds. */
    public long micros() {
        return TimeUnit.SECONDS.toMicros(seconds());
    }

    /** Whether the dump has made this event up, so that no file holds it. */
    boolean isMadeUp() {
        return (bytes[FLAGS_AT] & MADE_UP) != 0;
    }

    /**
     * Whether it only says how far the dump has come, which may happen inside a transaction: a heartbeat, or the list
     * that MariaDB makes up when it has found the position to start from.
     */
    boolean reportsProgress() {
        return type() == EventType.HEARTBEAT || (type() == EventType.GTID_LIST && isMadeUp());
    }

    /** When the statement began, in Unix seconds. */
    long seconds() {
        return ByteReader.littleEndian(bytes, 0, 4);
    }

    /** Whether the server allows a reader that does not know this event to pass over it. */
    boolean isIgnorable() {
        return (bytes[FLAGS_AT] & IGNORABLE) != 0;
    }

    /** Whether it can be kept while later events are read. */
    boolean isWhole() {
        return tail == null;
    }

    /** The body, or at least its first few fields. */
    ByteReader head() {
        return new ByteReader(bytes, HEADER_LENGTH, Math.min(bodyEnd, bytes.length));
    }

    /**
     * Of a compressed statement or compressed rows, the body that the plain event would have. That is not kept, since
     * whoever holds events counts only their {@link #length}.
     */
    ByteReader body() {
        makeWhole();
        return CompressedEvent.hasCode(typeCode()) ? new ByteReader(CompressedEvent.inflate(type(), head())) : head();
    }

    /** Reads what has yet to arrive, so that the event can be kept. */
    void makeWhole() {
        EventTail rest = tail;
        if (rest != null) {
            int known = bytes.length;
            bytes = Arrays.copyOf(bytes, bodyEnd);
            require(rest.read(bytes, known, bodyEnd - known) == bodyEnd - known, "an event was passed over too soon");
            rest.finish();
            tail = null;
        }
    }

    /** The body from where a reader of the {@link #head} stands, as it arrives. */
    InputStream streamFrom(ByteReader head) {
        return tail == null ? head.stream() : new SequenceInputStream(head.stream(), tail);
    }

    /** The length of what {@link #streamFrom} gives. */
    int bytesAfter(ByteReader head) {
        return head.remaining() + Math.max(0, bodyEnd - bytes.length);
    }

    /** Passes over what has not been read. Only then is a long event known to match its checksum. */
    void finish() {
        if (tail != null) {
            tail.finish();
        }
    }

    /** Writes an event that {@linkplain #isWhole is whole}, without its file and its writer. */
    void writeTo(ByteArrayDataOutput output) {
        checkState(isWhole(), "an event is kept before all of it has arrived");
        output.writeInt(bytes.length);
        output.write(bytes);
        output.writeInt(bodyEnd);
        output.writeLong(endOffset);
    }

    static Event readFrom(ByteArrayDataInput input, String file, Flavour writer) {
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        return new Event(bytes, null, input.readInt(), file, input.readLong(), writer);
    }

    static DrainerException undecodable(MalformedBytesException cause, String file, long offset) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "the binlog cannot be read near %s:%d: %s".formatted(file, offset, cause.getMessage()),
                "inspect it with mysqlbinlog, make the tables that it changes equal by hand, and move past it with"
                        + " `drainer checkpoint set`",
                cause);
    }
}
