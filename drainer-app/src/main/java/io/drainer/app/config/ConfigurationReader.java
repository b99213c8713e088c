package io.drainer.app.config;

import com.google.common.collect.ImmutableMap;
import io.drainer.app.config.Configuration.DownstreamType;
import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.FilterSettings;
import io.drainer.spi.check.CheckName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.event.Level;

/** Reads the node's own keys, and hands each larger table to its reader. */
final class ConfigurationReader {
    private static final Path DEFAULT_DATA_DIRECTORY = Path.of("data.drainer");
    private static final long DEFAULT_RELAY_BYTES = 10L << 30;

    private static final ImmutableMap<String, DownstreamType> DOWNSTREAM_TYPES = ImmutableMap.of(
            "mysql",
            DownstreamType.MYSQL,
            "tidb",
            DownstreamType.TIDB,
            "file",
            DownstreamType.FILE,
            "pb",
            DownstreamType.FILE,
            "kafka",
            DownstreamType.KAFKA);
    private static final ImmutableMap<String, Boolean> PARTIAL_SYNC_MODES = ImmutableMap.of("1", false, "2", true);
    private static final ImmutableMap<String, Level> LOG_LEVELS = ImmutableMap.of(
            "debug", Level.DEBUG,
            "info", Level.INFO,
            "warn", Level.WARN,
            "warning", Level.WARN,
            "error", Level.ERROR,
            "fatal", Level.ERROR);

    private ConfigurationReader() {}

    static Configuration read(Path file, Map<String, String> environment, boolean needsUpstream) {
        Findings reading = new Findings(file, environment);
        Section root = Section.root(reading, Overrides.parse(reading));
        Path dataDirectory = dataDirectory(root);
        Optional<DefaultNodeId> defaultNodeId = DefaultNodeId.read(root, dataDirectory);
        Optional<NodeId> nodeId = defaultNodeId.map(DefaultNodeId::id).or(() -> nodeId(root));
        Set<CheckName> ignoredChecks = WaiverReader.read(root);
        LogSettings log = new LogSettings(
                root.choice("log-level", LOG_LEVELS).orElse(Level.INFO),
                root.file("log-file").orElse(null));

        Optional<SourceConfig> upstream = upstream(root, needsUpstream);
        Optional<ListenSettings> listen = ListenReader.read(root, upstream);

        Section syncer = root.table("syncer");
        DownstreamType type = syncer.choice("db-type", DOWNSTREAM_TYPES).orElse(DownstreamType.MYSQL);
        boolean safeMode = syncer.flag("safe-mode").orElse(false);
        FilterSettings filter = FilterReader.read(syncer);
        long relayMaxBytes = syncer.table("relay")
                .parse(
                        "max-size",
                        ByteSize::parse,
                        "write a size such as \"10GiB\" or \"500 MB\", or a number of bytes")
                .orElse(DEFAULT_RELAY_BYTES);

        Section to = syncer.table("to");
        SinkConfig downstream = DownstreamReader.read(root, type, dataDirectory);
        boolean partialColumns = to.choice("sync-mode", PARTIAL_SYNC_MODES).orElse(false);
        Map<String, String> sessionVariables = sessionVariables(to.table("params"));
        Optional<CheckpointBackend> checkpoint =
                CheckpointReader.read(root, to.table("checkpoint"), dataDirectory, downstream);

        LegacyKeys.read(root);
        reading.finish();
        return new Configuration(
                file,
                nodeId.orElseThrow(),
                defaultNodeId,
                dataDirectory,
                ignoredChecks,
                upstream,
                filter,
                downstream,
                type,
                safeMode,
                partialColumns,
                sessionVariables,
                relayMaxBytes,
                checkpoint.orElseThrow(),
                listen,
                log,
                reading.notices(),
                reading.secrets());
    }

    private static Optional<SourceConfig> upstream(Section root, boolean needed) {
        // Read even if absent, so that a key of [source] that stands elsewhere is told where it belongs.
        Optional<SourceConfig> source = KafkaReader.isSource(root)
                ? KafkaReader.source(root.table("source"), needed)
                : SourceReader.read(root, needed).map(SourceConfig.MySql::new);
        if (!root.has("source")) {
            return TidbReader.read(root, needed);
        }
        TidbReader.ignore(root);
        return source;
    }

    private static Optional<NodeId> nodeId(Section root) {
        String remedy = "name this job above the first [table] line, as in node-id = \"orders\"";
        root.require("node-id", remedy);
        // Not stripped: the id is the checkpoint's key, so it is taken exactly or refused.
        try {
            Optional<NodeId> nodeId = root.text("node-id").map(NodeId::new);
            nodeId.ifPresent(id -> root.reading().name(id.value()));
            return nodeId;
        } catch (IllegalArgumentException e) {
            root.problem("node-id", String.valueOf(e.getMessage()), remedy);
            return Optional.empty();
        }
    }

    private static Path dataDirectory(Section root) {
        Path directory = root.file("data-dir").orElseGet(DEFAULT_DATA_DIRECTORY::toAbsolutePath);
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            root.problem("data-dir", directory + " is not a folder", "name a folder, which need not exist yet");
        }
        return directory;
    }

    private static Map<String, String> sessionVariables(Section params) {
        ImmutableMap.Builder<String, String> variables = ImmutableMap.builder();
        for (String name : params.keys()) {
            params.text(name).ifPresent(value -> variables.put(name, value));
            if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                params.problem(name, "is not the name of a session variable", "use letters, digits and underscores");
            }
        }
        return variables.buildOrThrow();
    }
}
