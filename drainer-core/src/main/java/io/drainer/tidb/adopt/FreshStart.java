package io.drainer.tidb.adopt;

import com.google.common.base.Joiner;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ListedTable;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Guards a first start that found no old checkpoint: for tables with rows, one may merely have been missed. */
final class FreshStart {
    private FreshStart() {}

    static void requireSafe(
            NodeId node,
            Supplier<Set<TableName>> targets,
            GoDrainerSettings settings,
            List<OldLocation> searched,
            boolean startsNow) {
        if (settings.downstream().isEmpty() || !(startsNow || settings.typeWithoutHost())) {
            return;
        }
        Optional<TableName> filled = tableWithRows(settings.downstream().get(), targets.get());
        if (filled.isEmpty()) {
            return;
        }
        String facts =
                "node %s has no checkpoint, the Go drainer left none (looked for %s), and the downstream's %s has rows"
                        .formatted(node, Joiner.on(" and ").join(searched), filled.get());
        if (settings.typeWithoutHost()) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    facts
                            + "; [syncer.to.checkpoint] has a type and no host, which to the Go drainer meant 127.0.0.1:3306, not the downstream",
                    "add the host, port and user of the server that has the old checkpoint; or, if there is none, remove type and give initial-commit-ts");
        }
        throw new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                facts + ", so a start from now could leave a gap",
                "give the commit ts that the tables stand at as initial-commit-ts; or name the old checkpoint's host, schema and table under"
                        + " [syncer.to.checkpoint]");
    }

    private static Optional<TableName> tableWithRows(Endpoint downstream, Set<TableName> targets) {
        try (Session session = Session.open("downstream", downstream)) {
            Catalog catalog = new Catalog(session);
            return catalog.listTables(false).stream()
                    .filter(table -> !table.isView())
                    .map(ListedTable::name)
                    .sorted()
                    .filter(table -> targets.contains(session.fold(table)) && catalog.hasRows(table))
                    .findFirst();
        }
    }
}
