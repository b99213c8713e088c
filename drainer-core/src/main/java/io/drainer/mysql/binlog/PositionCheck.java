package io.drainer.mysql.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.BinlogState.ListedFile;
import io.drainer.mysql.server.catalog.DomainState;
import io.drainer.mysql.server.catalog.MissingTransactions;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Decides, from a server's GTIDs or its list of binlogs, whether it continues a node's progress: it must be the
 * node's upstream or a promoted replica of it, hold all that the node holds, and still have all that the node needs.
 */
final class PositionCheck {
    static final String AFTER_A_PURGE = "point [source] at a replica that still has those binlogs, or restore them;"
            + " or reload the tables and name the position of that copy with `drainer checkpoint set` (on a first"
            + " start, with `start` in [source])";

    static final String AFTER_A_LOSS = "if it is a lagging replica, let it catch up; otherwise point [source] at a"
            + " server with the full history, or reload the tables and name the position of that copy with"
            + " `drainer checkpoint set`";

    static final String AFTER_A_DIVERGENCE =
            "point [source] at a server with the original history, or reload the tables"
                    + " and name the position of that copy with `drainer checkpoint set`";

    private final Session upstream;
    private final BinlogState binlog;
    private final Progress from;

    private PositionCheck(Session upstream, Progress from) {
        this.upstream = upstream;
        this.binlog = new BinlogState(upstream);
        this.from = from;
    }

    static void require(Session upstream, Progress from) {
        PositionCheck check = new PositionCheck(upstream, from);
        check.binlog.requireUnderstands(from.position());
        if (from.position() instanceof GtidSet held) {
            check.byGtid(held);
        } else if (from.position() instanceof DomainGtids held) {
            new DomainCheck(upstream, held).require(check.isAnotherServer());
        } else if (from.position() instanceof BinlogOffset offset) {
            check.byOffset(offset);
        }
    }

    /**
     * For a server that could not show the node's last transaction. MariaDB's GTIDs prove little, since any server with the
     * same server_id counts the same ones. But a replica has another server_id than its source.
     */
    static void requireKinship(Session upstream, Progress from) {
        PositionCheck check = new PositionCheck(upstream, from);
        if (!check.isAnotherServer()) {
            return;
        }
        if (BinlogState.hasServerId(from.upstreamId(), check.binlog.serverId())) {
            throw check.anotherServer(
                    "and although it has the same server_id, nothing shows that it has the same history");
        }
        if (from.position().equals(DomainGtids.EMPTY)
                && new DomainState(upstream)
                        .logged().stream()
                                .noneMatch(gtid -> BinlogState.hasServerId(from.upstreamId(), gtid.server()))) {
            throw check.anotherServer("and shares no transaction with it");
        }
    }

    private void byGtid(GtidSet held) {
        GtidSet executed = binlog.executed();
        GtidSet lacking = MissingTransactions.among(held, upstream);
        if (isAnotherServer() && lacking.equals(held) && !hasTransactionsOfOurUpstream(executed)) {
            throw anotherServer("and shares no transaction with it");
        }
        String mode = binlog.gtidMode();
        if (!mode.equals("ON")) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "the position is a GTID set, but %s has gtid_mode=%s".formatted(upstream.name(), mode),
                    "set gtid_mode=ON there, or name a file:offset with `drainer checkpoint set`");
        }
        if (!lacking.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s lacks transactions that this node already holds: %s".formatted(upstream.name(), lacking),
                    AFTER_A_LOSS);
        }
        GtidSet purged = binlog.purged();
        GtidSet missing = purged.minus(held);
        if (!missing.isEmpty()) {
            throw purged(upstream, "transactions that this node has not received: " + missing);
        }
        requirePrepared(upstream, from, purged::covers);
    }

    private boolean hasTransactionsOfOurUpstream(GtidSet executed) {
        return executed.intervals().keySet().stream()
                .anyMatch(origin -> origin.server().toString().equals(from.upstreamId()));
    }

    private void byOffset(BinlogOffset position) {
        // A MariaDB server that has only moved, as a container does, shows that by the node's last transaction.
        if (isAnotherServer() && !BinlogState.hasServerId(from.upstreamId(), binlog.serverId())) {
            throw anotherServer("and a file and offset (%s) mean nothing on another server, even on a promoted replica"
                    .formatted(position));
        }
        List<ListedFile> files = binlog.files();
        BinlogOffset oldest = files.get(0).start();
        ListedFile newest = files.get(files.size() - 1);
        Optional<ListedFile> file = files.stream()
                .filter(each -> each.name().equals(position.file()))
                .findAny();
        // Even if the position was the very end of its file: with the file gone, nothing can show that.
        if (file.isEmpty() && stem(position).equals(stem(oldest)) && oldest.covers(position)) {
            throw purged(
                    upstream, "the binlog from %s up to %s, where its oldest file begins".formatted(position, oldest));
        }
        if (file.isEmpty() || file.get().size() < position.offset()) {
            ListedFile nearest = file.orElse(newest);
            throw new DrainerException(
                    ErrorCode.WRONG_UPSTREAM,
                    "%s lacks the binlog up to position %s: it has %s to %s, and %s ends at offset %d"
                            .formatted(
                                    upstream.name(),
                                    position,
                                    oldest.file(),
                                    newest.name(),
                                    nearest.name(),
                                    nearest.size()),
                    "correct a mistyped position; if the server was reset or restored, reload the tables and name the"
                            + " position of that copy with `drainer checkpoint set`");
        }
        requirePrepared(upstream, from, prepare -> !prepare.covers(oldest));
    }

    private static String stem(BinlogOffset position) {
        return position.file().substring(0, position.file().lastIndexOf('.'));
    }

    static void requirePrepared(Session upstream, Progress from, Predicate<Position> isPurged) {
        List<String> lost = from.prepared().entrySet().stream()
                .filter(prepared -> isPurged.test(prepared.getValue().position()))
                .map(prepared ->
                        prepared.getKey() + " at " + prepared.getValue().position())
                .sorted()
                .toList();
        if (!lost.isEmpty()) {
            throw purged(
                    upstream,
                    "the rows of prepared XA transactions whose outcome this node awaits: " + String.join("; ", lost));
        }
    }

    private boolean isAnotherServer() {
        return isAnother(binlog, from.upstreamId());
    }

    /** Whether the node is bound, and to another server than this. */
    static boolean isAnother(BinlogState binlog, String boundTo) {
        return !boundTo.isEmpty() && !boundTo.equals(binlog.id());
    }

    private DrainerException anotherServer(String detail) {
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "%s is server %s, not server %s that this node's position belongs to, %s"
                        .formatted(upstream.name(), binlog.id(), from.upstreamId(), detail),
                "point [source] at the right server, use another node-id, or bind this node to the new server with"
                        + " `drainer checkpoint set`");
    }

    static DrainerException purged(Session upstream, String what) {
        return new DrainerException(ErrorCode.POSITION_PURGED, upstream.name() + " has purged " + what, AFTER_A_PURGE);
    }
}
