package io.drainer.it.outputs;

import static io.drainer.it.tidb.FakeTransaction.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.tidb.FakeCluster;
import io.drainer.it.tidb.FakeTidbTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A topic in the relay format stands in for the upstream behind it, with that upstream's positions. */
class RelayTopicIT extends ReplicationTest {
    private final KafkaBroker broker = SharedBroker.get();
    private final String topic = SharedServers.uniqueName("relay");

    @Test
    void aNodeMovesFromMySqlToTheTopicAndBackWithItsCheckpoint() {
        Drainer publisher = Nodes.toRelayTopic(Nodes.reading(folder, upstream), broker, topic);
        Drainer throughTopic = Nodes.applying(folder, broker, topic, downstream)
                .set("node-id", nodeId)
                .set("data-dir", drainer.defaultDataDir())
                .replicate(database);
        // With no key, a row that is applied twice stands there twice.
        write("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");
        WiredNode.catchUp(drainer);

        for (Drainer node : List.of(throughTopic, drainer, throughTopic)) {
            write("INSERT INTO t SELECT MAX(n) + 1 FROM t");
            WiredNode.catchUp(publisher);
            broker.awaitDecided(topic);
            WiredNode.catchUp(node);
            assertEqualSides();
        }
        assertThat(downstreamColumn("n", "t")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aTidbClusterIsAppliedThroughTheTopic() {
        try (FakeCluster cluster = FakeCluster.builder().start()) {
            Drainer publisher =
                    Nodes.toRelayTopic(cluster.drainer(folder.resolve("publisher"), topic, downstream), broker, topic);
            cluster.ddl().createDatabase(database);
            FakeTidbTable table =
                    cluster.ddl().createTable(database, "t", "id int", "name varchar(9)", "primary key (id)");
            cluster.begin()
                    .insert(table, row(1, "é"))
                    .insert(table, row(2, "b"))
                    .commit();
            cluster.begin()
                    .update(table, row(1, "é"), row(3, "è"))
                    .delete(table, row(2, "b"))
                    .commit();

            WiredNode.catchUp(publisher);
            broker.awaitDecided(topic);
            WiredNode.catchUp(Nodes.applying(folder, broker, topic, downstream)
                    .set("node-id", nodeId)
                    .replicate(database));

            assertThat(downstreamColumn("CONCAT(id, name)", "t")).containsExactly("3è");
            assertThat(downstream.column("SELECT upstream_id FROM tidb_binlog.drainer_nodes WHERE node_id = ?", nodeId))
                    .containsExactly(cluster.clusterId());
        }
    }
}
