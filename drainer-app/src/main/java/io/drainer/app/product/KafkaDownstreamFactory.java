package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.drainer.app.toml.ByteSize;
import io.drainer.app.toml.Section;
import io.drainer.kafka.sink.KafkaSink;
import io.drainer.kafka.sink.KafkaSinkSettings;
import io.drainer.mapping.Filter;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.Downstream;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The topic of {@code db-type = "kafka"}. */
public record KafkaDownstreamFactory(KafkaSinkSettings settings) implements DownstreamFactory {
    static final DownstreamType TYPE = new DownstreamType(
            "Kafka",
            false,
            List.of(
                    "kafka-addrs",
                    "kafka-client-id",
                    "kafka-format",
                    "kafka-max-messages",
                    "kafka-max-message-size",
                    "kafka-properties",
                    "kafka-version",
                    "topic-name"),
            KafkaDownstreamFactory::read);

    private static final long MOST_MESSAGE_BYTES = 1L << 30;
    private static final long LEAST_MESSAGE_BYTES = 16L << 10;

    private static DownstreamFactory read(Section root, Section to, Path dataDirectory) {
        to.ignore("the client finds the brokers' version out", List.of("kafka-version"));
        to.ignore("batches size themselves", List.of("kafka-max-messages"));
        if (root.has("source") && !to.isSet("topic-name")) {
            to.problem(
                    "topic-name",
                    "is required, because only a TiDB cluster has an id to name the topic after",
                    "add topic-name = \"...\" under [syncer.to]");
        }
        List<String> defaultAddresses = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(to.reading()
                        .variable("KAFKA_ADDRS")
                        .filter(addresses -> !addresses.isBlank())
                        .orElse("127.0.0.1:9092"));
        return new KafkaDownstreamFactory(new KafkaSinkSettings(
                KafkaKeys.cluster(to, defaultAddresses, "tidb_binlog"),
                KafkaKeys.topic(to).orElse(null),
                to.choice(
                                "kafka-format",
                                Maps.uniqueIndex(List.of(KafkaSinkSettings.Format.values()), Object::toString))
                        .orElse(KafkaSinkSettings.Format.BINLOG),
                to.parse(
                                "kafka-max-message-size",
                                KafkaDownstreamFactory::messageBytes,
                                "write a size such as \"64MiB\", or a number of bytes")
                        .orElse((int) MOST_MESSAGE_BYTES)));
    }

    private static int messageBytes(String text) {
        long bytes = ByteSize.parse(text);
        checkArgument(bytes >= LEAST_MESSAGE_BYTES && bytes <= MOST_MESSAGE_BYTES, "is not from 16KiB to 1GiB");
        return (int) bytes;
    }

    @Override
    public Downstream create(UpstreamSide from, Filter filter, BooleanSupplier losesCascades) {
        return new KafkaSink(
                settings,
                () -> from.upstream().changes().configuredStart().upstreamId(),
                ZoneId.systemDefault(),
                losesCascades);
    }

    @Override
    public String type() {
        return "kafka";
    }

    @Override
    public Optional<Endpoint> server() {
        return Optional.empty();
    }
}
