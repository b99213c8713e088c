package io.drainer.it.tidb;

import static io.drainer.it.tidb.FakeTransaction.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes of the built jar split one cluster's tables, with no checkpoint settings, and outlive all of it. */
class TidbOutageIT {
    private final MySqlServer downstream = SharedServers.downstream();
    private final String database = SharedServers.uniqueName("db");
    private final String first = SharedServers.uniqueName("node");
    private final String second = SharedServers.uniqueName("node");
    private final FakeCluster cluster = FakeCluster.builder().pumps(2).start();

    @TempDir
    Path folder;

    @Test
    void statusRecoverAndRunNeedNothingOfTheCluster() throws SQLException {
        try (cluster;
                Drainer one = drainer(first, "a");
                Drainer other = drainer(second, "b")) {
            cluster.ddl().createDatabase(database);
            FakeTidbTable a = cluster.ddl().createTable(database, "a", "id int", "primary key (id)");
            FakeTidbTable b = cluster.ddl().createTable(database, "b", "id int", "primary key (id)");
            List<DrainerProcess> processes = List.of(one.start("run"), other.start("run"));
            long applied = cluster.begin().insert(a, row(1)).insert(b, row(1)).commit();
            processes.get(0).await("the first row", () -> reached(first, "drainer_nodes", "position", applied));
            processes.get(1).await("the first row", () -> reached(second, "drainer_nodes", "position", applied));

            try (Connection obstacle = downstream.connect();
                    Statement statement = obstacle.createStatement()) {
                statement.execute("LOCK TABLES %s READ, %s READ".formatted(a, b));
                long received =
                        cluster.begin().insert(a, row(2)).insert(b, row(2)).commit();
                processes.get(0).await("the second row", () -> reached(first, "drainer_leases", "received", received));
                processes.get(1).await("the second row", () -> reached(second, "drainer_leases", "received", received));
                processes.forEach(DrainerProcess::kill);
            }
            long onlyInThePump =
                    cluster.begin().insert(a, row(3)).insert(b, row(3)).commit();
            cluster.crash();

            assertThat(JsonCodec.parse(one.run("status", "--json").expectExit(0).stdout())
                            .get("nodes"))
                    .filteredOn(node ->
                            Set.of(first, second).contains(node.get("nodeId").asText()))
                    .extracting(node -> node.get("upstreamId").textValue() + " "
                            + node.get("tables").get(0).asText())
                    .containsExactlyInAnyOrder(
                            cluster.clusterId() + " " + database + ".a", cluster.clusterId() + " " + database + ".b");
            assertThat(ids(a)).containsExactly("1");
            one.run("recover").expectExit(0);
            assertThat(ids(a)).containsExactly("1", "2");

            assertThat(ids(b)).containsExactly("1");
            DrainerProcess waiting = other.start("run");
            waiting.await("the relay log to be applied", () -> ids(b).size() == 2);
            waiting.awaitLog("Waiting: PD at");
            cluster.restart();
            waiting.await("the third row", () -> reached(second, "drainer_nodes", "position", onlyInThePump));
            waiting.terminate().expectExit(0);
            assertThat(ids(b)).containsExactly("1", "2", "3");
            assertThat(ids(a)).containsExactly("1", "2");
        }
    }

    private Drainer drainer(String nodeId, String table) {
        return cluster.drainer(folder.resolve(nodeId), nodeId, downstream)
                .append("[[syncer.replicate-do-table]]\ndb-name = '%s'\ntbl-name = '%s'".formatted(database, table));
    }

    private List<String> ids(FakeTidbTable table) {
        return downstream.column("SELECT id FROM " + table + " ORDER BY id");
    }

    private boolean reached(String nodeId, String table, String column, long commitTs) {
        return downstream.number("SELECT COUNT(*) FROM information_schema.tables WHERE table_name = ?", table) > 0
                && downstream.number(
                                "SELECT COUNT(*) FROM tidb_binlog.%s WHERE node_id = ? AND CAST(%s AS UNSIGNED) >= ?"
                                        .formatted(table, column),
                                nodeId,
                                commitTs)
                        > 0;
    }
}
