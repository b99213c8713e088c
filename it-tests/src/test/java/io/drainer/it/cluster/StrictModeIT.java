package io.drainer.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Polling;
import io.drainer.it.fixture.QueryProxy;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.Transfers;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** MySQL behind a proxy that answers as Percona XtraDB Cluster does in its default mode. */
@Timeout(120)
final class StrictModeIT extends ClusterTest {
    private final MySqlServer upstream = SharedServers.upstream();
    private final MySqlServer downstream = SharedServers.downstream();

    private static String inStrictMode(String query) {
        if (query.startsWith("LOCK TABLES")) {
            return QueryProxy.error(
                    1105, "Percona-XtraDB-Cluster prohibits use of LOCK TABLE with pxc_strict_mode = ENFORCING");
        }
        return query.contains("'pxc_strict_mode'") ? "SELECT 'pxc_strict_mode', 'ENFORCING'" : query;
    }

    @Test
    void theFirstCopyDoesWithoutTableLocks() throws IOException {
        createDatabase(upstream, downstream);
        Transfers.createTables(upstream, database, false);
        write(upstream, "CREATE TABLE notes (note CHAR(8)) ENGINE = MyISAM", "INSERT INTO notes VALUES ('kept')");

        try (QueryProxy cluster = new QueryProxy(() -> StrictModeIT::inStrictMode, upstream)) {
            Drainer drainer = node(upstream, downstream)
                    .set("source.port", cluster.endpoint().port());
            try (Transfers transfers = new Transfers(upstream, database, 1)) {
                Polling.until(() -> transfers.committed() > 20, () -> "no transfers");
                WiredNode.catchUp(drainer);
            }
            WiredNode.catchUp(drainer);
            assertThat(cluster.queries()).anyMatch(query -> query.startsWith("LOCK TABLES"));
        }
        assertEqual(upstream, downstream);
    }

    @Test
    void aKeylessTableIsRefusedDownstream() throws IOException {
        createDatabase(upstream, downstream);
        write(upstream, "CREATE TABLE keyless (n INT)");

        try (QueryProxy cluster = new QueryProxy(() -> StrictModeIT::inStrictMode, downstream)) {
            assertFault(
                    WiredNode.refusal(node(upstream, downstream)
                            .set("syncer.to.port", cluster.endpoint().port())),
                    ErrorCode.CHECK_FAILED,
                    "without a primary key: " + database + ".keyless");
        }
    }
}
