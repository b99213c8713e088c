package io.drainer.it.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables whose rows are on another server, or only in memory. They take servers of their own. */
final class RowsKeptElsewhereIT {
    private static final MySqlServer UPSTREAM = MySqlServer.upstreamBuilder()
            .withoutTls()
            .throwaway()
            .options("--federated")
            .start();
    private static final MySqlServer DOWNSTREAM =
            MySqlServer.builder().withoutTls().options("--federated").start();

    @TempDir
    Path folder;

    @AfterAll
    static void stopServers() {
        UPSTREAM.close();
        DOWNSTREAM.close();
    }

    @Test
    void whatGoesThroughAFederatedTableReachesItsServerOnce() {
        MySqlServer third = SharedServers.downstream();
        third.execute("CREATE DATABASE far", "CREATE TABLE far.t (n INT)");
        String link = " (n INT) ENGINE = FEDERATED CONNECTION = 'mysql://root@%s/far/t'"
                .formatted(third.endpoint().address());
        try (LocalNode node = new LocalNode(UPSTREAM, DOWNSTREAM, "near")) {
            UPSTREAM.execute(
                    "CREATE DATABASE near",
                    "CREATE TABLE near.link" + link,
                    "CREATE TABLE near.own (n INT)",
                    "INSERT INTO near.link VALUES (1), (2), (3)",
                    "UPDATE near.link SET n = 4 WHERE n = 1",
                    "DELETE FROM near.link WHERE n = 2");
            node.catchUp();
            assertThat(DOWNSTREAM.column("SELECT n FROM near.link ORDER BY n")).containsExactly("3", "4");

            DOWNSTREAM.execute("DROP TABLE near.own", "CREATE TABLE near.own" + link);
            UPSTREAM.execute("INSERT INTO near.own VALUES (5)");
            assertThatThrownBy(node::catchUp).hasMessageContainingAll("TABLE_MISMATCH", "near.own is FEDERATED");
            assertThat(third.column("SELECT n FROM far.t ORDER BY n")).containsExactly("3", "4");
        }
    }

    @Test
    void aMemoryTableIsCopiedAgainAfterTheDownstreamHasRestarted() {
        try (Drainer node = Drainer.of(folder, SharedServers.uniqueName("memory"), UPSTREAM, DOWNSTREAM)
                .replicate("cache")
                .startFromNow()) {
            UPSTREAM.execute(
                    "CREATE DATABASE cache",
                    "CREATE TABLE cache.t (id INT PRIMARY KEY) ENGINE = MEMORY",
                    "INSERT INTO cache.t VALUES (1)");
            WiredNode.catchUp(node);

            DOWNSTREAM.stop();
            DOWNSTREAM.start();
            assertThat(node.run("recover").expectExit(1).stderr()).contains("MEMORY tables cache.t");
            UPSTREAM.execute("INSERT INTO cache.t VALUES (2)");
            WiredNode.catchUp(node);

            assertThat(DOWNSTREAM.column("SELECT id FROM cache.t ORDER BY id")).containsExactly("1", "2");
        }
    }
}
