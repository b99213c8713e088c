package io.drainer.app.config;

import io.drainer.file.FileSinkSettings;
import io.drainer.kafka.sink.KafkaSinkSettings;
import io.drainer.mysql.server.Endpoint;

/** Where a node's changes go. */
public sealed interface SinkConfig {
    /** A MySQL or TiDB server. */
    record Sql(Endpoint endpoint) implements SinkConfig {}

    /** {@code db-type = "file"}. */
    record Folder(FileSinkSettings settings) implements SinkConfig {}

    /** {@code db-type = "kafka"}. */
    record Kafka(KafkaSinkSettings settings) implements SinkConfig {}
}
