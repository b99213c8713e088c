package io.drainer.relay;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Positions, transaction ids and progress in the relay format. */
final class PositionCodec {
    private static final int ONE_GTID = 0;
    private static final int OFFSET = 1;
    private static final int TIMESTAMP = 2;
    private static final int TEXT = 3;
    private static final int DOMAIN_GTIDS = 4;

    private PositionCodec() {}

    static void writePosition(Encoder out, Position position) {
        // Every transaction carries one GTID, so that case is spared the printing and parsing.
        GtidSet.Member only =
                position instanceof GtidSet gtids ? gtids.onlyMember().orElse(null) : null;
        if (only != null) {
            out.tag(ONE_GTID);
            out.number(only.origin().server().getMostSignificantBits());
            out.number(only.origin().server().getLeastSignificantBits());
            out.text(only.origin().tag());
            out.number(only.number());
        } else if (position instanceof DomainGtids domains) {
            List<DomainGtids.Gtid> all = domains.gtids();
            out.tag(DOMAIN_GTIDS);
            out.number(all.size());
            for (DomainGtids.Gtid gtid : all) {
                out.number(gtid.domain());
                out.number(gtid.server());
                out.number(gtid.sequence());
            }
        } else if (position instanceof BinlogOffset offset) {
            out.tag(OFFSET);
            out.text(offset.file());
            out.number(offset.offset());
        } else if (position instanceof CommitTimestamp timestamp) {
            out.tag(TIMESTAMP);
            out.number(timestamp.value());
        } else {
            out.tag(TEXT);
            out.text(position.toString());
        }
    }

    static Position readPosition(Decoder in) {
        int tag = in.tag();
        try {
            return switch (tag) {
                case ONE_GTID ->
                    GtidSet.of(new GtidSet.Origin(new UUID(in.number(), in.number()), in.text()), in.number());
                case DOMAIN_GTIDS -> readDomainGtids(in);
                case OFFSET -> readOffset(in);
                case TIMESTAMP -> new CommitTimestamp(in.number());
                case TEXT -> Position.parse(in.text());
                default -> throw Decoder.unknown(tag);
            };
        } catch (IllegalArgumentException e) {
            throw new RelayDamagedException("a position is malformed", e);
        }
    }

    private static DomainGtids readDomainGtids(Decoder in) {
        List<DomainGtids.Gtid> all = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            all.add(new DomainGtids.Gtid(in.number(), in.number(), in.number()));
        }
        return DomainGtids.of(all);
    }

    private static BinlogOffset readOffset(Decoder in) {
        BinlogOffset offset = new BinlogOffset(in.text(), in.number());
        checkArgument(offset.fileNumber() >= 0, "a binlog's name ends in its number");
        return offset;
    }

    static void writeId(Encoder out, TransactionId id) {
        writePosition(out, id.position());
        out.number(id.commitMicros());
        out.number(id.length());
    }

    static TransactionId readId(Decoder in) {
        return new TransactionId(readPosition(in), in.number(), in.number());
    }

    static void writeProgress(Encoder out, Progress progress) {
        out.text(progress.upstreamId());
        writePosition(out, progress.position());
        out.flag(progress.last() != null);
        if (progress.last() != null) {
            writeId(out, progress.last());
        }
        out.number(progress.prepared().size());
        progress.prepared().forEach((xid, id) -> {
            out.text(xid);
            writeId(out, id);
        });
        out.text(Strings.nullToEmpty(progress.bookmark()));
    }

    static Progress readProgress(Decoder in) {
        String upstreamId = in.text();
        Position position = readPosition(in);
        TransactionId last = in.flag() ? readId(in) : null;
        Map<String, TransactionId> prepared = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            prepared.put(in.text(), readId(in));
        }
        return new Progress(upstreamId, position, last, prepared, Strings.emptyToNull(in.text()));
    }
}
