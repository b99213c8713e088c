package io.drainer.app.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.drainer.app.config.Configuration.DownstreamType;
import io.drainer.file.FileSinkSettings;
import io.drainer.kafka.sink.KafkaSinkSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Reads the keys of {@code [syncer.to]} that say where the downstream is. Those of other kinds get a notice. */
final class DownstreamReader {
    private static final long DEFAULT_FILE_BYTES = 512L << 20;
    private static final long MOST_MESSAGE_BYTES = 1L << 30;
    private static final long LEAST_MESSAGE_BYTES = 16L << 10;
    private static final String SIZE = "write a size such as \"64MiB\", or a number of bytes";

    private static final ImmutableList<String> SQL_KEYS =
            ImmutableList.of("host", "port", "user", "password", "encrypted_password");
    private static final ImmutableList<String> FILE_KEYS = ImmutableList.of("dir", "retention-time", "max-file-size");
    private static final ImmutableList<String> KAFKA_KEYS = ImmutableList.of(
            "kafka-addrs",
            "kafka-client-id",
            "kafka-format",
            "kafka-max-messages",
            "kafka-max-message-size",
            "kafka-properties",
            "kafka-version",
            "topic-name");

    private DownstreamReader() {}

    static SinkConfig read(Section root, DownstreamType type, Path dataDirectory) {
        Section to = root.table("syncer").table("to");
        return switch (type) {
            case MYSQL, TIDB -> {
                ignore(to, "the downstream is a SQL server", Iterables.concat(FILE_KEYS, KAFKA_KEYS));
                to.require("host", "add host = \"...\" under [syncer.to]");
                yield new SinkConfig.Sql(EndpointReader.read(to));
            }
            case FILE -> {
                ignore(to, "the downstream is a folder", Iterables.concat(SQL_KEYS, KAFKA_KEYS, List.of("security")));
                refuseFirstCopy(root);
                yield new SinkConfig.Folder(folder(to, dataDirectory));
            }
            case KAFKA -> {
                ignore(to, "the downstream is Kafka", Iterables.concat(SQL_KEYS, FILE_KEYS));
                refuseFirstCopy(root);
                yield new SinkConfig.Kafka(kafka(to, root.has("source")));
            }
        };
    }

    private static void refuseFirstCopy(Section root) {
        Section source = root.table("source");
        String remedy = "write start = \"latest\", \"earliest\" or a position; files and Kafka get changes only";
        if (root.has("source") && !source.has("start")) {
            source.problem("start", "is required", remedy);
        } else if (source.text("start")
                .filter(start -> start.strip().equalsIgnoreCase("snapshot"))
                .isPresent()) {
            source.problem("start", "\"snapshot\" needs a MySQL or TiDB downstream", remedy);
        }
    }

    private static FileSinkSettings folder(Section to, Path dataDirectory) {
        Path folder = to.file("dir").orElse(dataDirectory);
        if (to.isSet("dir") && Files.exists(folder) && !Files.isDirectory(folder)) {
            to.problem("dir", folder + " is not a folder", "name a folder, which need not exist yet");
        }
        return new FileSinkSettings(
                folder,
                to.parse("max-file-size", ByteSize::parse, SIZE).orElse(DEFAULT_FILE_BYTES),
                to.parse("retention-time", DownstreamReader::days, "write a number of days, or 0 to keep all files")
                        .filter(time -> !time.isZero())
                        .orElse(null));
    }

    private static Duration days(String text) {
        checkArgument(text.matches("[0-9]{1,5}"), "is not a whole number from 0 to 99999");
        return Duration.ofDays(Long.parseLong(text));
    }

    private static KafkaSinkSettings kafka(Section to, boolean needsTopic) {
        ignore(to, "the client finds the brokers' version out", List.of("kafka-version"));
        ignore(to, "batches size themselves", List.of("kafka-max-messages"));
        if (needsTopic && !to.isSet("topic-name")) {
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
        return new KafkaSinkSettings(
                KafkaReader.cluster(to, defaultAddresses, "tidb_binlog"),
                KafkaReader.topic(to).orElse(null),
                to.choice(
                                "kafka-format",
                                Maps.uniqueIndex(List.of(KafkaSinkSettings.Format.values()), Object::toString))
                        .orElse(KafkaSinkSettings.Format.BINLOG),
                to.parse("kafka-max-message-size", DownstreamReader::messageBytes, SIZE)
                        .orElse((int) MOST_MESSAGE_BYTES));
    }

    private static int messageBytes(String text) {
        long bytes = ByteSize.parse(text);
        checkArgument(bytes >= LEAST_MESSAGE_BYTES && bytes <= MOST_MESSAGE_BYTES, "is not from 16KiB to 1GiB");
        return (int) bytes;
    }

    private static void ignore(Section table, String reason, Iterable<String> keys) {
        for (String key : keys) {
            if (table.isSet(key)) {
                table.notice(key, "is ignored, because " + reason);
            }
        }
    }
}
