package io.drainer.mysql.binlog;

import com.google.common.base.Joiner;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.binlog.event.Event;
import io.drainer.mysql.binlog.event.FileNotes;
import io.drainer.mysql.binlog.event.GtidEvent;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a MariaDB server for the dump that a node will ask for, and reads until it has found the node's place in each domain.
 * MariaDB has no list of the GTIDs that it has or has purged, so only a dump shows whether it can go on from a position.
 */
final class DomainProbe {
    private static final Logger LOG = LoggerFactory.getLogger(DomainProbe.class);

    private final Session upstream;
    private final DomainGtids held;
    private final DomainGtids earliest;
    private final boolean anotherServer;

    /** Whether it has another server_id too. A server that has only moved has its transactions in the order that we know. */
    private final boolean anotherOrder;

    private final long serverId;
    private final List<Gtid> logged;

    /** The domains in which the dump has yet to reach the node's place. */
    private final Set<Long> sought = new HashSet<>();

    /** The last GTIDs of each server that the dump has passed over. */
    private final List<Gtid> passed = new ArrayList<>();

    /** The last GTIDs of other servers whose first transaction after the node's place the dump has yet to show. */
    private final List<Gtid> awaited = new ArrayList<>();

    private DomainProbe(Session upstream, DomainGtids held, String boundTo) {
        DomainState state = new DomainState(upstream);
        this.upstream = upstream;
        this.held = held;
        this.earliest = state.earliest();
        this.anotherServer = PositionCheck.isAnother(new BinlogState(upstream), boundTo);
        this.serverId = new BinlogState(upstream).serverId();
        this.anotherOrder = anotherServer && !BinlogState.hasServerId(boundTo, serverId);
        if (anotherOrder) {
            awaitLowerNumbers(state);
        }
        this.logged = state.logged();
        (anotherServer ? state.end() : held).lasts().forEach(gtid -> sought.add(gtid.domain()));
    }

    /** Takes the connection over. */
    static void require(Session upstream, Progress from) {
        DomainProbe probe = new DomainProbe(upstream, (DomainGtids) from.position(), from.upstreamId());
        try {
            probe.read();
        } catch (DrainerException e) {
            throw e.code() == ErrorCode.POSITION_PURGED && e.getCause() != null ? probe.explained(e) : e;
        }
        // The earliest position is that of the last transaction purged.
        PositionCheck.requirePrepared(upstream, from, probe.earliest::covers);
    }

    /** What a replica has yet to apply comes after our place, where {@link #requireNew} would not see it in time. */
    private void awaitLowerNumbers(DomainState state) {
        List<Gtid> received = state.beingApplied();
        DomainGtids applied = DomainGtids.of(state.applied());
        for (Gtid last : received) {
            boolean belowOurPlace = held.last(last.domain())
                    .filter(place -> !applied.includes(place))
                    .isPresent();
            if (belowOurPlace && !applied.includes(last)) {
                throw new OutageException(
                        "%s has yet to apply transactions that this node may hold: up to %s"
                                .formatted(upstream.name(), last),
                        null);
            }
        }
    }

    private void read() {
        Dump dump = Dump.start(upstream, held, false);
        Event event;
        // A refusal for a purge comes in place of the first event.
        while ((event = dump.next()) != null && !(sought.isEmpty() && awaited.isEmpty())) {
            List<Gtid> listed = FileNotes.listedGtids(event);
            passed.addAll(listed);
            held.lasts().stream().filter(listed::contains).forEach(this::reach);
            if (event.type().beginsTransaction() && GtidEvent.read(event).gtid() instanceof DomainGtids sent) {
                Gtid gtid = sent.onlyMember().orElseThrow();
                requireStart(gtid);
                requireNew(gtid);
            }
        }
    }

    /**
     * Two servers that both take writes in one domain log them in different orders. The dump would then leave out what the new
     * one has logged before our place, and the old one had not.
     */
    private void reach(Gtid place) {
        if (!sought.remove(place.domain()) || !anotherServer) {
            return;
        }
        List<Gtid> missed = passed.stream()
                .filter(gtid -> gtid.domain() == place.domain() && !held.includes(gtid))
                .distinct()
                .toList();
        if (!missed.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s has diverged: before %s, where this node stands, it has logged %s, which the node has not received"
                            .formatted(upstream.name(), place, Joiner.on(',').join(missed)),
                    "if those changed none of the node's tables, bind it to this server with `drainer checkpoint set %s`; otherwise %s"
                            .formatted(held, PositionCheck.AFTER_A_DIVERGENCE));
        }
        if (!anotherOrder) {
            return;
        }
        if (place.server() != serverId) {
            warnOfOwnWrites(place);
        }
        // What the server has written itself since is numbered above all that it had logged.
        logged.stream()
                .filter(last -> last.domain() == place.domain() && !DomainCheck.includes(passed, last))
                .filter(last -> last.server() != place.server() && last.server() != serverId)
                .forEach(awaited::add);
    }

    /** Nothing tells a write on a replica from one that the server made as a primary, and that the node has received. */
    private void warnOfOwnWrites(Gtid place) {
        passed.stream()
                .filter(gtid -> gtid.domain() == place.domain() && gtid.server() == serverId)
                .reduce((earlier, later) -> later)
                .ifPresent(own -> LOG.warn(
                        "Before {}, where this node stands, {} has logged transactions of its own, up to {}. Any that the former"
                                + " upstream did not have are not replicated. If they may have changed the node's tables, run"
                                + " 'drainer verify'.",
                        place,
                        upstream.name(),
                        own));
    }

    /** In another order, a transaction that the old server logged before our place may come after it on the new one. */
    private void requireNew(Gtid sent) {
        if (awaited.removeIf(last -> last.reaches(sent)) && held.includes(sent)) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s has its transactions in another order: it has logged %s after %s, where this node stands, so the node may get it twice"
                            .formatted(upstream.name(), sent, held),
                    "follow the former upstream until both servers have applied all of each other's transactions and one more has"
                            + " been written; or reload the tables and name the position of that copy with `drainer checkpoint set`");
        }
    }

    /** The binlog of a replica that was set up from a backup begins in the middle of each domain, with no sign of a purge. */
    private void requireStart(Gtid first) {
        if (sought.remove(first.domain()) && held.last(first.domain()).isEmpty() && first.sequence() != 1) {
            throw new DrainerException(
                    ErrorCode.POSITION_PURGED,
                    "%s lacks the start of domain %d, of which this node has received nothing: its binlog begins at %s"
                            .formatted(upstream.name(), first.domain(), first),
                    "if the transactions before that changed none of the node's tables, bind it to this server with `drainer checkpoint set %s`; otherwise %s"
                            .formatted(held, PositionCheck.AFTER_A_PURGE));
        }
    }

    /** The server does not say what it has purged. */
    private DrainerException explained(DrainerException refusal) {
        List<Gtid> purged =
                earliest.lasts().stream().filter(gtid -> !held.includes(gtid)).toList();
        if (purged.isEmpty()) {
            return refusal;
        }
        String gtids = Joiner.on(',').join(purged);
        if (purged.stream().anyMatch(gtid -> held.last(gtid.domain()).isPresent())) {
            return PositionCheck.purged(
                    upstream,
                    "transactions that this node has not received: after %s, up to %s".formatted(held, gtids));
        }
        return new DrainerException(
                ErrorCode.POSITION_PURGED,
                "%s has purged the start of a domain that position %s does not name: up to %s"
                        .formatted(upstream.name(), held, gtids),
                "if the downstream has those transactions or needs none of them, name the position %s; otherwise %s"
                        .formatted(held.plus(DomainGtids.of(purged)), PositionCheck.AFTER_A_PURGE),
                refusal);
    }
}
