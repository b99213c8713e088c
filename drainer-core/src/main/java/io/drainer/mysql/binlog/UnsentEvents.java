package io.drainer.mysql.binlog;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.event.TrailingLoss;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.BinlogState;
import io.drainer.mysql.server.catalog.DomainState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What lies between a node's last transaction and the place where MariaDB begins its dump by GTID. The server picks the
 * latest place that has no new transaction before it: the start of a file, or since 11.4 an entry of the file's index. So an
 * incident that has stopped the node would be gone after a rotation.
 */
record UnsentEvents(SideConnections connections, DomainGtids held) {
    /**
     * The part of one file up to {@code end}.
     *
     * @param from a transaction to start at, which spares the server sending those before it
     */
    private record Stretch(BinlogOffset start, Optional<Gtid> from, BinlogOffset end) {}

    /** Throws if they show that changes are missing. */
    void requireNoLossBefore(BinlogOffset startOfDump) {
        TrailingLoss loss = new TrailingLoss(held);
        for (Stretch stretch : connections.ask(upstream -> stretches(upstream, startOfDump))) {
            try {
                connections.read(upstream -> dump(upstream, stretch), stretch.end(), loss);
            } catch (DrainerException e) {
                // The node needs no transaction of that file, so the upstream is free to purge it.
                if (e.code() != ErrorCode.POSITION_PURGED) {
                    throw e;
                }
            }
        }
        loss.fault(startOfDump.file()).ifPresent(fault -> {
            throw fault;
        });
    }

    /** None if the node holds a transaction beyond that place, as it mostly does. */
    private List<Stretch> stretches(Session upstream, BinlogOffset startOfDump) {
        DomainState state = new DomainState(upstream);
        List<Gtid> logged = state.logged();
        List<Gtid> lasts = held.lasts().stream()
                .filter(last -> DomainCheck.includes(logged, last))
                .toList();
        if (!state.lastsAt(startOfDump).containsAll(lasts)) {
            return List.of();
        }
        List<Stretch> stretches = new ArrayList<>();
        BinlogOffset end = startOfDump;
        for (BinlogState.ListedFile file : Lists.reverse(new BinlogState(upstream).files())) {
            if (file.start().covers(end)) {
                continue;
            }
            List<Gtid> before = state.lastsAt(file.start());
            // The dump would begin in an earlier file if another server had the domain's last transaction before this
            // one.
            Optional<Gtid> from = lasts.stream()
                    .filter(last -> !before.contains(last) && before.stream().anyMatch(last::reaches))
                    .findFirst();
            stretches.add(new Stretch(file.start(), from, end));
            if (!before.containsAll(lasts)) {
                break;
            }
            end = file.start();
        }
        return Lists.reverse(stretches);
    }

    private Dump dump(Session upstream, Stretch stretch) {
        return stretch.from()
                .map(last -> Dump.startBefore(upstream, List.of(last), held))
                .orElseGet(() -> Dump.start(upstream, stretch.start(), false));
    }
}
