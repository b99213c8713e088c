package io.drainer.mysql.binlog;

import com.google.common.base.Joiner;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.List;
import java.util.Optional;

/**
 * Decides, from what a MariaDB server says of its GTIDs, whether it holds all that a node holds. The server would not:
 * it accepts a domain that it never had, and a transaction that it applied without logging it. Whether it can still send all
 * that follows is for {@link DomainProbe}.
 */
final class DomainCheck {
    private final Session upstream;
    private final DomainGtids held;
    private final UnloggedTransactions unlogged;
    private final List<Gtid> logged;

    DomainCheck(Session upstream, DomainGtids held) {
        this.upstream = upstream;
        this.held = held;
        // A replica logs a transaction before it counts it as applied, so it is asked in the opposite order.
        this.unlogged = new UnloggedTransactions(upstream, held);
        this.logged = new DomainState(upstream).logged();
    }

    /** @param anotherServer whether the node has followed another server so far */
    void require(boolean anotherServer) {
        List<Gtid> lacking =
                held.gtids().stream().filter(gtid -> !includes(logged, gtid)).toList();
        if (!lacking.isEmpty()) {
            throw lacks(lacking);
        }
        unlogged.requireNoneBeyond(upstream, logged, anotherServer);
    }

    private RuntimeException lacks(List<Gtid> lacking) {
        DomainState state = new DomainState(upstream);
        List<Gtid> received = state.received();
        if (lacking.stream().allMatch(gtid -> includes(received, gtid) && !includes(state.applied(), gtid))
                || lacking.stream().allMatch(gtid -> includes(state.logged(), gtid))) {
            return new OutageException(
                    "%s has received transactions that this node holds, and has yet to apply them: up to %s"
                            .formatted(upstream.name(), Joiner.on(',').join(lacking)),
                    null);
        }
        Gtid first = lacking.get(0);
        if (includes(state.applied(), first)) {
            return refusal(
                    "has applied %s as a replica without logging it, as it does while log_slave_updates is OFF",
                    first, UnloggedTransactions.afterPromotion(state.applied(), held));
        }
        Optional<Gtid> last = state.end().last(first.domain());
        if (last.isEmpty()) {
            DomainGtids known = DomainGtids.of(held.gtids().stream()
                    .filter(gtid -> gtid.domain() != first.domain())
                    .toList());
            return refusal(
                    "has nothing of domain " + first.domain()
                            + ", in which this node holds %s, so it is another server or was reset",
                    first,
                    "correct a mistyped position, or point [source] at a server with the full history. If the domain was"
                            + " dropped with DELETE_DOMAIN_ID, leave it out: `drainer checkpoint set " + known + "`");
        }
        if (first.exceeds(last.get())) {
            return refusal(
                    "lacks transactions that this node already holds: it ends at " + last.get() + ", before %s",
                    first,
                    PositionCheck.AFTER_A_LOSS);
        }
        return refusal(
                "has diverged: it has gone on to " + last.get() + " without %s, which this node already holds",
                first,
                PositionCheck.AFTER_A_DIVERGENCE);
    }

    private DrainerException refusal(String problem, Gtid gtid, String remedy) {
        return new DrainerException(ErrorCode.WRONG_UPSTREAM, upstream.name() + " " + problem.formatted(gtid), remedy);
    }

    /** Whether the list, which has the last GTID of each server, has come as far as this one. */
    static boolean includes(List<Gtid> lasts, Gtid gtid) {
        return lasts.stream().anyMatch(last -> last.reaches(gtid));
    }
}
