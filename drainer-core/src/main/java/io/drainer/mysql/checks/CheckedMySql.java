package io.drainer.mysql.checks;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.shape.SeenShapes;
import io.drainer.spi.Source;
import io.drainer.spi.check.CheckedUpstream;
import java.util.List;
import java.util.function.Consumer;

/**
 * A MySQL upstream in one round of checks, with its session still open.
 *
 * @param onShapes takes the shapes that the checks of a run have seen, for the applier's questions
 */
record CheckedMySql(CheckedServer server, Inventory inventory, Source binlog, Consumer<SeenShapes> onShapes)
        implements CheckedUpstream {
    @Override
    public List<TableName> tables() {
        return inventory.upstreamTables();
    }

    @Override
    public List<String> databases() {
        return server.databases();
    }
}
