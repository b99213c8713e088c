package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.EventType;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.BinlogState;
import org.jspecify.annotations.Nullable;

/** The part of the position check that has to look into the binlog. Each look uses up a connection. */
record HistoryCheck(Endpoint endpoint) {
    /**
     * A server that was reset, and has grown past our position since, passes every test of sets and sizes. But its
     * transaction at our position committed at another time.
     *
     * @return false if the server can no longer show that transaction
     */
    boolean requireSameTransaction(TransactionId last, Position held) {
        Session upstream = Dump.connect(endpoint);
        try {
            if (isPurged(new BinlogState(upstream), last.position())) {
                return false;
            }
            if (TransactionReader.hasHistory(upstream, last, held)) {
                return true;
            }
            throw anotherHistory(upstream, last, null);
        } catch (DrainerException e) {
            // A purge may have overtaken us. If it took more than this transaction, the dump will say so.
            if (e.code() == ErrorCode.POSITION_PURGED || GtidModes.heldBack(e)) {
                return false;
            }
            throw last.position() instanceof BinlogOffset && isGarbage(e) ? anotherHistory(upstream, last, e) : e;
        } finally {
            upstream.abort();
        }
    }

    /**
     * The fingerprint for a first start on MariaDB, whose id and GTIDs say less than MySQL's. Null if the server cannot show
     * that transaction, which the position check then explains if it matters.
     */
    @Nullable
    TransactionId fingerprintAt(DomainGtids position) {
        Session upstream = Dump.connect(endpoint);
        try {
            return TransactionReader.lastBefore(upstream, position).orElse(null);
        } catch (DrainerException purgedOrUnknown) {
            return null;
        } finally {
            upstream.abort();
        }
    }

    void requireDumpByDomains(Progress from) {
        Session upstream = Dump.connect(endpoint);
        try {
            DomainProbe.require(upstream, from);
        } finally {
            upstream.abort();
        }
    }

    /**
     * A server sends whatever lies at an offset, be it the middle of a transaction or of an event. Reading it also
     * shows whether the server holds it back for its gtid_mode.
     */
    void requireBoundary(BinlogOffset position) {
        Session upstream = Dump.connect(endpoint);
        try {
            Dump dump = Dump.start(upstream, position, false);
            Event event = dump.next();
            while (event != null && (event.type().describesFile() || event.type() == EventType.HEARTBEAT)) {
                event = dump.next();
            }
            if (event == null
                    || event.type().beginsTransaction()
                    || event.type() == EventType.INCIDENT
                    || position.offset() == BinlogOffset.FIRST_EVENT) {
                return;
            }
        } catch (DrainerException e) {
            throw isGarbage(e) && !GtidModes.heldBack(e) ? noBoundary(upstream, position, e) : e;
        } finally {
            upstream.abort();
        }
        throw noBoundary(upstream, position, null);
    }

    /** MariaDB tells only by refusing a dump. */
    private static boolean isPurged(BinlogState binlog, Position position) {
        return position instanceof BinlogOffset
                ? !position.covers(binlog.files().get(0).start())
                : position instanceof GtidSet && binlog.purged().covers(position);
    }

    /** Whether the server, or we, could make no sense of what lies at an offset. */
    private static boolean isGarbage(DrainerException fault) {
        return fault.code() == ErrorCode.UNDECODABLE_EVENT || fault.code() == ErrorCode.WRONG_UPSTREAM;
    }

    private static DrainerException anotherHistory(Session upstream, TransactionId last, @Nullable Throwable cause) {
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "%s has another history: its transaction at %s is not the one, committed at %s, that this node holds, so it was reset or restored, or is unrelated"
                        .formatted(upstream.name(), last.position(), last.commitTime()),
                PositionCheck.AFTER_A_DIVERGENCE,
                cause);
    }

    private static DrainerException noBoundary(
            Session upstream, BinlogOffset position, @Nullable DrainerException cause) {
        boolean mayHaveCrashed = upstream.has(Trait.DOMAIN_GTIDS)
                && cause != null
                && cause.problem().contains(Dump.TRUNCATED);
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "position %s is not at a transaction boundary in the binlog of %s".formatted(position, upstream.name()),
                "find the start of a Gtid or Anonymous_Gtid event with SHOW BINLOG EVENTS IN '%s', and name it with `drainer checkpoint set` (on a first start, with `start` in [source])%s"
                        .formatted(position.file(), mayHaveCrashed ? "; or, " + Dump.AFTER_A_CRASH : ""),
                cause);
    }
}
