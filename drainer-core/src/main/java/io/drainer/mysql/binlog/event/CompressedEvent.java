package io.drainer.mysql.binlog.event;

import io.drainer.mysql.codec.ByteReader;

/** A statement or rows under MariaDB's {@code log_bin_compress}, which packs only the text, or the rows. */
final class CompressedEvent {
    private static final int FIRST_CODE = 165;
    private static final int LAST_CODE = 168;

    private CompressedEvent() {}

    static boolean hasCode(int code) {
        return code >= FIRST_CODE && code <= LAST_CODE;
    }

    /** The body that the event would have had without compression. */
    static byte[] inflate(EventType type, ByteReader body) {
        ByteReader plain = body.duplicate();
        if (type == EventType.QUERY) {
            body.skip(8); // thread id and duration
            int databaseLength = body.unsignedByte();
            body.skip(2); // error code
            body.skip(body.unsignedShort() + databaseLength + 1L);
        } else {
            body.skip(8); // table id and flags
            long bitmapLength = (body.packed() + 7) >>> 3;
            body.skip(type == EventType.UPDATE_ROWS ? 2 * bitmapLength : bitmapLength);
        }
        int plainLength = plain.remaining() - body.remaining();
        byte[] inflated = Zlib.inflate(body, plainLength, Event.MAX_LENGTH);
        plain.view().get(inflated, 0, plainLength);
        return inflated;
    }
}
