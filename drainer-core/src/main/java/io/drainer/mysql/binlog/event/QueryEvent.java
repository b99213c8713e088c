package io.drainer.mysql.binlog.event;

import com.google.common.collect.ImmutableList;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.server.Flavour;

/** A statement logged as text. The server writes transaction control in fixed words, so no parser is needed for it. */
final class QueryEvent {
    /** The statements that shape a transaction, and all others. */
    enum Kind {
        BEGIN("BEGIN"),
        COMMIT("COMMIT"),
        ROLLBACK("ROLLBACK"),
        SAVEPOINT("SAVEPOINT "),
        ROLLBACK_TO("ROLLBACK TO "),
        XA_START("XA START "),
        XA_END("XA END "),
        XA_COMMIT("XA COMMIT "),
        XA_ROLLBACK("XA ROLLBACK "),
        OTHER("");

        private static final ImmutableList<Kind> ALL = ImmutableList.copyOf(values());

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        private static Kind of(ByteReader text) {
            for (Kind kind : ALL) {
                if (text.startsWith(kind.words)
                        && (text.remaining() == kind.words.length() || kind.words.endsWith(" "))) {
                    return kind;
                }
            }
            return OTHER;
        }
    }

    private static final int LOAD_FIELDS_LENGTH = 13;

    private final String file;
    private final long endOffset;
    private final int error;
    private final long seconds;
    private final ByteReader settings;
    private final ByteReader database;
    private final ByteReader text;
    private final Kind kind;
    private final String argument;

    QueryEvent(Event event) {
        ByteReader body = event.body();
        body.skip(8); // thread id and duration
        int databaseLength = body.unsignedByte();
        error = body.unsignedShort();
        int settingsLength = body.unsignedShort();
        if (event.type() == EventType.LOAD_QUERY) {
            body.skip(LOAD_FIELDS_LENGTH);
        }
        seconds = event.seconds();
        settings = body.slice(settingsLength);
        database = body.slice(databaseLength);
        body.skip(1);
        text = body;
        kind = Kind.of(text);
        text.skip(kind.words.length());
        argument = kind == Kind.OTHER || !text.hasMore() ? "" : text.text(text.remaining());
        file = event.file();
        endOffset = event.endOffset();
        if (error != 0 && kind != Kind.OTHER) {
            throw failure();
        }
    }

    /** The number of the error that the statement ended with upstream, or 0. */
    int error() {
        return error;
    }

    /** The stop for a statement with an {@link #error} whose effect is not known. */
    DrainerException failure() {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a statement failed upstream with error %d after it had changed something, which cannot be repeated exactly"
                        .formatted(error),
                "find it with mysqlbinlog near %s:%d, make its tables equal by hand, and pass over it with `drainer skip`"
                        .formatted(file, endOffset));
    }

    Kind kind() {
        return kind;
    }

    /** The savepoint or XID that follows the fixed words. */
    String argument() {
        return argument;
    }

    /** Consumes this event. */
    Entry.Sql toEntry(UpstreamLookups upstream, Flavour writer) {
        return new SessionSettings(settings, seconds, upstream, writer)
                .beside(new Value.Bytes(text.bytes(text.remaining())), database.text(database.remaining()));
    }
}
