package io.drainer.it.outputs;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.ReplicationTest;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** TiDB Binlog's formats need MariaDB's full row metadata, and the relay format needs none. */
class OutputsOfMariaDbIT extends ReplicationTest {
    private final KafkaBroker broker = SharedBroker.get();
    private final String topic = SharedServers.uniqueName("maria");

    OutputsOfMariaDbIT() {
        super(ServerKind.MARIADB, ServerKind.MYSQL);
    }

    @AfterEach
    void logNoMetadata() {
        upstream.execute("SET GLOBAL binlog_row_metadata = DEFAULT");
    }

    @Test
    void theFormatsTakeFullMetadataAndStopAtABareRow() throws IOException {
        upstream.execute("SET GLOBAL binlog_row_metadata = FULL");
        Path output = folder.resolve("output");
        Drainer files = Nodes.toFiles(Nodes.reading(folder, upstream), output).replicate(database);
        Drainer kafka = Nodes.toKafka(Nodes.reading(folder, upstream), broker)
                .set("syncer.to.topic-name", topic)
                .replicate(database);
        write(
                """
                CREATE TABLE t (id INT UNSIGNED PRIMARY KEY, g POINT, a INET4, z TEXT COMPRESSED CHARSET latin1,
                    v VARCHAR(2) COLLATE ucs2_uca1400_ai_ci, j JSON, k BLOB UNIQUE, h INT AS (id % 7 + 1) VIRTUAL)
                """,
                "INSERT INTO t VALUES (4000000000, NULL, '10.0.0.0', 'é', 'ü', '[1]', 'k', DEFAULT)",
                "UPDATE t SET id = 1",
                "DELETE FROM t",
                "SET GLOBAL binlog_row_metadata = NO_LOG",
                "INSERT INTO t (id) VALUES (4000000001)",
                "SET GLOBAL binlog_row_metadata = FULL");

        for (Drainer node : List.of(files, kafka)) {
            assertThat(WiredNode.run(node).failure())
                    .hasMessageContainingAll("logged without column names", "binlog_row_metadata=FULL");
        }

        broker.awaitDecided(topic);
        String same = "null, x'0a000000', 'é', 'ü', '[1]', x'6b'";
        for (List<String> lines : List.of(
                OldFormats.lines(OldFormats.readFiles(output)),
                OldFormats.lines(OldFormats.readMessages(broker.committedMessages(topic))))) {
            assertThat(lines).hasSize(4).contains("insert %s.t [4000000000u, %s, 4]".formatted(database, same));
            // MariaDB 11.8 logs a generated column only for an insert.
            assertThat(lines.subList(2, 4))
                    .map(line -> line.replace(", 4]", "]").replace(", 2]", "]"))
                    .containsExactly(
                            "update %1$s.t [4000000000u, %2$s] to [1u, %2$s]".formatted(database, same),
                            "delete %s.t [1u, %s]".formatted(database, same));
        }
    }

    @Test
    @Tag("long")
    void aRelayTopicCarriesBareRowsAndMariaDbsPositions() {
        Drainer publisher = Nodes.toRelayTopic(Nodes.reading(folder, upstream), broker, topic)
                .replicate(database);
        Drainer reader = Nodes.applying(folder, broker, topic, downstream)
                .set("node-id", nodeId)
                .replicate(database);
        write(
                "ALTER DATABASE " + database + " COLLATE utf8mb4_bin",
                "CREATE TABLE t (id INT UNSIGNED PRIMARY KEY, l VARCHAR(9) CHARSET latin1, u TEXT COLLATE utf8mb4_general_ci) COLLATE utf8mb4_bin");
        downstream.execute("CREATE DATABASE " + database + " COLLATE utf8mb4_bin");
        for (String id : List.of("4000000000", "1")) {
            write("INSERT INTO t VALUES (%s, 'é', '🙂')".formatted(id));
            WiredNode.catchUp(publisher);
            broker.awaitDecided(topic);
            WiredNode.catchUp(reader);
        }

        assertEqualSides();
        assertThat(downstreamColumn("id", "t")).containsExactly("1", "4000000000");
        assertThat(storedPosition().orElseThrow()).hasToString(upstream.gtidExecuted());
    }
}
