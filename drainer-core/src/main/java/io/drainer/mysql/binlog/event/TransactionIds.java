package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** Names the transactions of a stream, in their order, by positions of the kind that it started from. */
final class TransactionIds {
    /** Moves only among MariaDB's GTIDs, where a transaction's position depends on those before it. */
    private Position reached;

    TransactionIds(Position start) {
        reached = start;
    }

    /**
     * Takes any event. A position that a user has named lacks the higher numbers that other servers have logged before it. The
     * transactions that follow must name those, or a snapshot that does could not be compared with them.
     */
    void learnFrom(Event event) {
        if (event.type() == EventType.GTID_LIST && reached instanceof DomainGtids known) {
            List<DomainGtids.Gtid> all = new ArrayList<>(FileNotes.listedGtids(event));
            all.removeIf(listed -> known.last(listed.domain()).isEmpty()
                    || known.includes(listed)
                    || known.gtids().stream().anyMatch(listed::reaches));
            all.addAll(known.gtids());
            reached = DomainGtids.of(all);
        }
    }

    /** @param start what {@code event} says. By file and offset it has to have a length. */
    TransactionId next(Event event, GtidEvent start) {
        if (reached instanceof BinlogOffset) {
            BinlogOffset end = new BinlogOffset(event.file(), event.startOffset() + start.transactionLength());
            return new TransactionId(end, start.commitMicros(), start.transactionLength());
        } else if (reached instanceof GtidSet && start.gtid() instanceof GtidSet gtid) {
            return new TransactionId(gtid, start.commitMicros(), 0);
        } else if (reached instanceof DomainGtids before && start.gtid() instanceof DomainGtids gtid) {
            DomainGtids step = before.stepTo(gtid.onlyMember().orElseThrow())
                    .orElseThrow(() -> unfit(
                            event,
                            "has GTID %s, which does not follow position %s: its server has used that sequence number before"
                                    .formatted(gtid, before)));
            reached = before.plus(step);
            return new TransactionId(step, start.commitMicros(), 0);
        }
        throw unfit(
                event,
                start.gtid() == null
                        ? "has no GTID, and this node's position is a GTID set"
                        : "has GTID %s, and this node's position is of another kind".formatted(start.gtid()));
    }

    private static DrainerException unfit(Event event, String problem) {
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "the transaction near %s:%d %s".formatted(event.file(), event.endOffset(), problem),
                "go on by file and offset with `drainer checkpoint set %s:%d`"
                        .formatted(event.file(), event.startOffset()));
    }
}
