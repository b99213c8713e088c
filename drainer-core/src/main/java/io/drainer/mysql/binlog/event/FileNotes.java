package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What MariaDB's events between transactions say of the history before them. Each method takes an event of any type. */
public final class FileNotes {
    /** The higher bits of a list's count are flags. */
    private static final int COUNT_MASK = (1 << 28) - 1;

    /** In a format description, after the versions of the format and of the server. */
    private static final int STARTUP_TIME_AT = 52;

    private FileNotes() {}

    /**
     * The last GTID of each server in each domain, if the event lists them. A list begins every file. A dump by GTID makes up
     * another whenever it has passed over the last transaction that the reader holds in a domain.
     */
    public static List<Gtid> listedGtids(Event event) {
        return event.type() == EventType.GTID_LIST ? read(event, FileNotes::readList) : List.of();
    }

    /** Whether the event begins the first file after a start of the server. A dump hides that before the reader's position. */
    public static boolean marksStartup(Event event) {
        return event.type() == EventType.FORMAT_DESCRIPTION
                && read(event, body -> {
                    body.skip(STARTUP_TIME_AT);
                    return body.littleEndian(4) != 0;
                });
    }

    private static List<Gtid> readList(ByteReader body) {
        List<Gtid> gtids = new ArrayList<>();
        for (long left = body.littleEndian(4) & COUNT_MASK; left > 0; left--) {
            gtids.add(new Gtid(body.littleEndian(4), body.littleEndian(4), body.littleEndian(8)));
        }
        return gtids;
    }

    private static <T> T read(Event event, Function<ByteReader, T> reader) {
        try {
            return reader.apply(event.body());
        } catch (MalformedBytesException e) {
            throw Event.undecodable(e, event.file(), event.endOffset());
        }
    }
}
