package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.checkpoint.DomainGtids;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.server.Trait;
import java.util.HexFormat;
import java.util.List;

/** Reads MariaDB's GTID event, whose flags stand in place of BEGIN and XA START. */
final class MariaDbGtid {
    private static final int FLAGS_AT = 12;

    private static final int STANDALONE = 1;
    private static final int HAS_COMMIT_ID = 2;
    private static final int TRANSACTIONAL = 4;
    private static final int DDL = 32;
    private static final int PREPARES_XA = 64;
    private static final int COMPLETES_XA = 128;

    // In the second byte of flags.
    private static final int STARTS_ALTER = 2;
    private static final int ROLLS_BACK_ALTER = 8;

    /** A server pads the body to this length. */
    private static final int MIN_LENGTH = 19;

    private static final int MAX_XID_PART = 64;

    private MariaDbGtid() {}

    static GtidEvent read(Event event) {
        require(
                event.writer().has(Trait.DOMAIN_GTIDS),
                "a file has MariaDB's events, and the version of another server");
        ByteReader body = event.body();
        require(body.remaining() >= MIN_LENGTH, "a GTID event is cut short");
        DomainGtids.Gtid gtid = gtid(event);
        require(gtid.sequence() != 0, "a GTID has an impossible number");
        body.skip(FLAGS_AT);
        int flags = body.unsignedByte();
        body.skip((flags & HAS_COMMIT_ID) != 0 ? 8 : 0);
        String xid = (flags & (PREPARES_XA | COMPLETES_XA)) != 0 ? xid(body) : null;
        int moreFlags = body.hasMore() ? body.unsignedByte() : 0;
        GtidEvent.Role role = (flags & STANDALONE) == 0
                ? GtidEvent.Role.BEGIN
                : (moreFlags & (STARTS_ALTER | ROLLS_BACK_ALTER)) != 0
                        ? GtidEvent.Role.UNCOMMITTED_ALTER
                        : GtidEvent.Role.NONE;
        return new GtidEvent(
                DomainGtids.of(List.of(gtid)), 0, event.micros(), 0, role, (flags & PREPARES_XA) != 0 ? xid : null);
    }

    static DomainGtids.Gtid gtid(Event event) {
        ByteReader body = event.body();
        long sequence = body.littleEndian(8);
        return new DomainGtids.Gtid(body.littleEndian(4), event.serverId(), sequence);
    }

    /** Whether the transaction may have written tables that cannot roll back. The server recovers DDL by a log of its own. */
    static boolean mayOutlastCrash(Event event) {
        ByteReader body = event.body();
        body.skip(FLAGS_AT);
        return (body.unsignedByte() & (STANDALONE | TRANSACTIONAL | DDL)) == 0;
    }

    /** As the server writes it behind XA COMMIT. */
    private static String xid(ByteReader body) {
        long format = body.littleEndian(4);
        int globalLength = body.unsignedByte();
        int branchLength = body.unsignedByte();
        require(globalLength <= MAX_XID_PART && branchLength <= MAX_XID_PART, "an XID has an impossible length");
        HexFormat hex = HexFormat.of();
        return "X'" + hex.formatHex(body.bytes(globalLength)) + "',X'" + hex.formatHex(body.bytes(branchLength)) + "',"
                + format;
    }
}
