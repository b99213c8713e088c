package io.drainer.tidb.adopt;

import com.google.common.base.Joiner;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.engine.node.Scope;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Guards a first start that found no old checkpoint: for tables with rows, one may merely have been missed. */
final class FreshStart {
    private FreshStart() {}

    static void requireSafe(NodeParts node, GoDrainerSettings settings, List<OldPlace> searched, boolean startsNow) {
        if (settings.downstream().isEmpty() || !(startsNow || settings.typeWithoutHost())) {
            return;
        }
        Optional<TableName> filled = tableWithRows(settings.downstream().get(), node);
        if (filled.isEmpty()) {
            return;
        }
        String facts =
                "node %s has no checkpoint, the Go drainer left none (looked for %s), and the downstream's %s has rows"
                        .formatted(node.id(), Joiner.on(" and ").join(searched), filled.get());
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

    private static Optional<TableName> tableWithRows(Endpoint downstream, NodeParts node) {
        Set<TableName> targets = new Scope(node).targetTables();
        try (Connection connection = Connections.open(downstream)) {
            for (TableName table : Queries.list(
                    connection,
                    "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE' ORDER BY 1, 2",
                    row -> new TableName(row.getString(1), row.getString(2)))) {
                if (targets.contains(node.sink().claimName(table))
                        && Queries.text(connection, "SELECT 1 FROM %s LIMIT 1".formatted(SqlText.quote(table)))
                                .isPresent()) {
                    return Optional.of(table);
                }
            }
            return Optional.empty();
        } catch (SQLException e) {
            throw SqlFailures.translate(node.sink().location(), e);
        }
    }
}
