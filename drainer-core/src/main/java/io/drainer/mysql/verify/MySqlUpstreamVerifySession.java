package io.drainer.mysql.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.verify.LoggedRows;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.UpstreamVerifySession;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The session on the upstream, with what MySQL's binlog does and does not show. */
final class MySqlUpstreamVerifySession extends MySqlVerifySession implements UpstreamVerifySession {
    private final MySqlLoggedRows loggedRows;

    MySqlUpstreamVerifySession(Endpoint endpoint) {
        super(Side.UPSTREAM, endpoint);
        loggedRows = new MySqlLoggedRows(endpoint);
    }

    @Override
    public LoggedRows loggedRows() {
        return loggedRows;
    }

    @Override
    public List<ForeignKey> foreignKeys() {
        return catalog.foreignKeys();
    }

    @Override
    public List<ColumnDefinition> columns(TableName table) {
        return catalog.table(table).map(TableDefinition::columns).orElse(List.of());
    }

    /**
     * What is written through a MERGE table is logged under its name, and not under its member's. Listing its members
     * takes opening it, so every MERGE table counts for every MyISAM table.
     */
    @Override
    public Set<TableName> tablesThatWriteInto(List<TableName> tables) {
        if (tables.stream()
                .flatMap(name -> catalog.table(name).stream())
                .noneMatch(table -> table.engine().equals("MyISAM"))) {
            return Set.of();
        }
        return catalog.listTables(false).stream()
                .filter(table -> table.storage() == Engine.MERGE)
                .map(table -> caseRule().fold(table.name()))
                .collect(toImmutableSet());
    }

    @Override
    public void awaitLoggedCommits(Position like, BooleanSupplier tryAgain) {
        if (like instanceof BinlogOffset) {
            PendingCommits.await(() -> PendingCommits.read(session), tryAgain);
        }
    }

    @Override
    public void close() {
        super.close();
        loggedRows.close();
    }
}
