package io.drainer.it.pairs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A restart empties a MEMORY table, and the server logs that as text even in row format. */
@Tag("long")
final class MemoryTablesIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB"})
    void theDownstreamsTableIsEmptiedToo(ServerKind kind, @TempDir Path folder) {
        String database = SharedServers.uniqueName("db");
        MySqlServer downstream = SharedServers.downstream(kind);
        try (MySqlServer upstream = MySqlServer.builder(kind)
                        .withoutTls()
                        .options("--character-set-server=latin1")
                        .start();
                Drainer node = Drainer.of(folder, SharedServers.uniqueName("node"), upstream, downstream)
                        .replicate(database)
                        .startFromNow()) {
            upstream.execute(
                    "CREATE DATABASE " + database,
                    "USE " + database,
                    "CREATE TABLE `é` (id INT PRIMARY KEY) ENGINE = MEMORY",
                    "INSERT INTO `é` VALUES (1), (2)");
            WiredNode.catchUp(node);
            upstream.stop();
            upstream.start();
            upstream.execute("USE " + database, "SET NAMES utf8mb4", "INSERT INTO `é` VALUES (2)");

            WiredNode.catchUp(node);
            assertThat(downstream.column("SELECT id FROM %s.`é`".formatted(database)))
                    .containsExactly("2");
        }
    }
}
