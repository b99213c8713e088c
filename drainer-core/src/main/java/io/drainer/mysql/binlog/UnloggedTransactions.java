package io.drainer.mysql.binlog;

import com.google.common.base.Joiner;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.FileNotes;
import io.drainer.mysql.binlog.event.GtidEvent;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Notices transactions that a MariaDB server has applied as a replica, and that its binlog lacks: because
 * log_slave_updates was off, or because they came with a backup. MySQL counts those as purged. MariaDB keeps no record of
 * them but {@code gtid_slave_pos}, and a dump passes over the gap in silence.
 *
 * <p>Sequence numbers jump for other reasons too. A replica that logs rows, for one, logs nothing of a statement that changes
 * none. So a jump counts only over numbers that the server has reached as a replica, and only if log_slave_updates is off or
 * may have been, which takes a restart at that very place. A replica with filters leaves out transactions on purpose.
 */
final class UnloggedTransactions {
    private static final String RELOAD =
            "point [source] at a server that has logged them; or reload the tables and name the"
                    + " position of that copy with `drainer checkpoint set`";

    private final String server;

    /** What the server had applied when we connected, in the domains where the node has yet to get as far. */
    private List<Gtid> ahead;

    private final boolean logsNow;
    private DomainGtids reached;

    /** The domains that have had no transaction since the server may have restarted. */
    private final Set<Long> restarted = new HashSet<>();

    UnloggedTransactions(Session upstream, DomainGtids from) {
        DomainState state = new DomainState(upstream);
        server = upstream.name();
        reached = from;
        ahead = unreached(state.applied());
        logsNow = ahead.isEmpty() || state.logsWhatItApplies();
        if (!ahead.isEmpty() && logsNow && state.filtersAsReplica()) {
            ahead = List.of();
        }
        if (!ahead.isEmpty() && logsNow) {
            // A dump leaves out the files that follow the position and hold nothing new, and their restarts with them.
            List<Gtid> atStart = state.startOfFileWith(from);
            from.lasts().stream().filter(atStart::contains).forEach(last -> restarted.add(last.domain()));
        }
    }

    private List<Gtid> unreached(List<Gtid> applied) {
        return applied.stream().filter(gtid -> !reached.includes(gtid)).toList();
    }

    /**
     * Refuses a server whose last applied transaction is neither with the node nor in the binlog.
     *
     * @param anotherServer whether the node has followed another server so far. If it began on this one, it is owed nothing of
     *     a domain that only came with a backup.
     */
    void requireNoneBeyond(Session upstream, List<Gtid> logged, boolean anotherServer) {
        List<Gtid> lost = ahead.stream()
                .filter(gtid -> anotherServer || reached.last(gtid.domain()).isPresent())
                .filter(gtid -> !DomainCheck.includes(logged, gtid))
                .toList();
        if (!lost.isEmpty() && (!logsNow || anotherServer || new DomainState(upstream).isNoReplica())) {
            throw new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "%s has applied transactions up to %s as a replica without logging them, as it does while log_slave_updates is OFF, and this node stands at %s"
                            .formatted(server, Joiner.on(',').join(lost), reached),
                    RELOAD + ". If the downstream has them, and the server is a replica no more, run"
                            + " SET GLOBAL gtid_slave_pos = '' there");
        }
    }

    /** Takes each event of the stream, before anything is made of it. */
    void accept(Event event) {
        if (ahead.isEmpty()) {
            return;
        }
        if (FileNotes.marksStartup(event)) {
            reached.lasts().forEach(last -> restarted.add(last.domain()));
        } else if (event.type().beginsTransaction() && GtidEvent.read(event).gtid() instanceof DomainGtids position) {
            begin(position.onlyMember().orElseThrow(), event);
        }
    }

    private void begin(Gtid next, Event event) {
        boolean mayBeUnlogged = restarted.remove(next.domain()) || !logsNow;
        if (mayBeUnlogged && jumpsTo(next) && ahead.stream().anyMatch(gtid -> gtid.domain() == next.domain())) {
            throw new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "the binlog of %s goes from %s to %s: it was a replica then, and has not logged the transactions in between"
                            .formatted(server, reached.last(next.domain()).orElseThrow(), next),
                    "%s. If they changed none of the node's tables, go on by file and offset with `drainer checkpoint set %s:%d`"
                            .formatted(RELOAD, event.file(), event.endOffset() - event.length()));
        }
        reached = reached.stepTo(next).map(reached::plus).orElse(reached);
        ahead = unreached(ahead);
    }

    private boolean jumpsTo(Gtid next) {
        Gtid before = new Gtid(next.domain(), next.server(), next.sequence() - 1);
        return reached.last(next.domain()).isPresent()
                && reached.gtids().stream()
                        .filter(gtid -> gtid.domain() == next.domain())
                        .allMatch(before::exceeds);
    }

    /** The way on with a server that has applied the node's last transaction without logging it. */
    static String afterPromotion(List<Gtid> applied, DomainGtids held) {
        return held.covers(DomainGtids.of(applied))
                ? "the node holds all that it applied, so name the start of its first transaction as a primary with `drainer checkpoint set`:"
                        + " a file:offset from SHOW BINLOG EVENTS, or from SHOW MASTER STATUS if it has taken no write yet"
                : RELOAD;
    }
}
