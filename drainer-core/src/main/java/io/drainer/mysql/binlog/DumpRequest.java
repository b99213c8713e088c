package io.drainer.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.io.LittleEndianDataOutputStream;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Encodes the commands that ask a server for its binlog. */
final class DumpRequest {
    /** The most that the command for a file and offset can name. */
    static final long MAX_OFFSET = 0xFFFF_FFFFL;

    private static final int BINLOG_DUMP = 0x12;
    private static final int BINLOG_DUMP_GTID = 0x1E;
    private static final int NON_BLOCKING = 1;

    /** Without this flag MariaDB leaves out the events that hold a statement's text, and offsets no longer add up. */
    private static final int ANNOTATIONS = 2;

    /** Capability 4 asks for MariaDB's own events. With skip_replication on, marked transactions would be left out. */
    private static final String OWN_EVENTS = ", @mariadb_slave_capability = 4, SESSION skip_replication = 0";

    private static final BinlogOffset NO_FILE = new BinlogOffset("", BinlogOffset.FIRST_EVENT);
    private static final long TAGGED_FORMAT = 1;

    private DumpRequest() {}

    /** What the session must have set before the command, as further assignments of a SET statement. */
    static String variables(Flavour server, Position after) {
        if (after instanceof DomainGtids gtids) {
            return forMariaDb(gtids.lasts(), true);
        }
        return server.has(Trait.DOMAIN_GTIDS) ? OWN_EVENTS : "";
    }

    /**
     * @param strict whether the server must have these very GTIDs. Otherwise it goes on from the next one of the same server,
     *     and leaves out all that other servers have logged before that.
     */
    static String forMariaDb(List<DomainGtids.Gtid> after, boolean strict) {
        return "%s, @slave_connect_state = '%s', @slave_gtid_strict_mode = %d"
                .formatted(OWN_EVENTS, Joiner.on(',').join(after), strict ? 1 : 0);
    }

    /** MariaDB takes its GTIDs from a variable of the session, and the plain command without a file. */
    static byte[] encode(Flavour server, Position after, boolean follow, int replicaId) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        LittleEndianDataOutputStream command = new LittleEndianDataOutputStream(bytes);
        if (!(after instanceof GtidSet gtids)) {
            BinlogOffset offset = after instanceof BinlogOffset named ? named : NO_FILE;
            command.write(BINLOG_DUMP);
            command.writeInt((int) (offset.offset() > MAX_OFFSET ? BinlogOffset.FIRST_EVENT : offset.offset()));
            command.writeShort((follow ? 0 : NON_BLOCKING) | (server.has(Trait.DOMAIN_GTIDS) ? ANNOTATIONS : 0));
            command.writeInt(replicaId);
            command.write(offset.file().getBytes(UTF_8));
        } else {
            byte[] held = encode(gtids);
            command.write(BINLOG_DUMP_GTID);
            command.writeShort(follow ? 0 : NON_BLOCKING);
            command.writeInt(replicaId);
            command.writeInt(0); // no file name: given one, the server would not refuse to dump across a purge
            command.writeLong(BinlogOffset.FIRST_EVENT);
            command.writeInt(held.length);
            command.write(held);
        }
        return bytes.toByteArray();
    }

    /** In the format of MySQL 8.3 only if there are tags, since older servers do not know it. */
    private static byte[] encode(GtidSet set) throws IOException {
        Map<GtidSet.Origin, List<GtidSet.Interval>> members = set.intervals();
        boolean tagged =
                members.keySet().stream().anyMatch(origin -> !origin.tag().isEmpty());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        LittleEndianDataOutputStream encoded = new LittleEndianDataOutputStream(bytes);
        long count = members.size();
        encoded.writeLong(tagged ? TAGGED_FORMAT << 56 | count << 8 | TAGGED_FORMAT : count);
        for (var member : members.entrySet()) {
            GtidSet.Origin origin = member.getKey();
            encoded.writeLong(Long.reverseBytes(origin.server().getMostSignificantBits()));
            encoded.writeLong(Long.reverseBytes(origin.server().getLeastSignificantBits()));
            if (tagged) {
                encoded.write(origin.tag().length() << 1);
                encoded.write(origin.tag().getBytes(US_ASCII));
            }
            encoded.writeLong(member.getValue().size());
            for (GtidSet.Interval interval : member.getValue()) {
                encoded.writeLong(interval.first());
                encoded.writeLong(interval.last() + 1);
            }
        }
        return bytes.toByteArray();
    }
}
