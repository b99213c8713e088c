package io.drainer.app.config;

import com.google.common.collect.ImmutableMap;
import io.drainer.app.http.ListenSettings;
import io.drainer.app.product.DownstreamFactory;
import io.drainer.app.product.Products;
import io.drainer.app.product.UpstreamFactory;
import io.drainer.app.toml.ByteSize;
import io.drainer.app.toml.Findings;
import io.drainer.app.toml.Section;
import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.spi.check.CheckName;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.event.Level;

/** Reads the node's own keys, and hands each larger table to its reader. */
final class ConfigurationReader {
    private static final Path DEFAULT_DATA_DIRECTORY = Path.of("data.drainer");
    private static final long DEFAULT_RELAY_BYTES = 10L << 30;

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
        Path dataDirectory = root.folder("data-dir", DEFAULT_DATA_DIRECTORY.toAbsolutePath());
        Optional<DefaultNodeId> defaultNodeId = DefaultNodeId.read(root, dataDirectory);
        Optional<NodeId> nodeId = defaultNodeId.map(DefaultNodeId::id).or(() -> nodeId(root));
        Set<CheckName> ignoredChecks = WaiverReader.read(root);
        LogSettings log = new LogSettings(
                root.choice("log-level", LOG_LEVELS).orElse(Level.INFO),
                root.file("log-file").orElse(null));

        Optional<UpstreamFactory> upstream = Products.upstream(root, needsUpstream);
        Optional<ListenSettings> listen = ListenReader.read(root, needsUpstream);

        Section syncer = root.table("syncer");

        boolean safeMode = syncer.flag("safe-mode").orElse(false);
        FilterSettings filter = FilterReader.read(syncer);
        long relayMaxBytes = syncer.table("relay")
                .parse(
                        "max-size",
                        ByteSize::parse,
                        "write a size such as \"10GiB\" or \"500 MB\", or a number of bytes")
                .orElse(DEFAULT_RELAY_BYTES);

        Section to = syncer.table("to");
        DownstreamFactory downstream = Products.downstream(root, dataDirectory);
        boolean partialColumns = Products.partialColumns(to);
        Optional<CheckpointBackend> checkpoint = CheckpointReader.read(
                root, to.table("checkpoint"), dataDirectory, downstream.server().orElse(null));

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
                safeMode,
                partialColumns,
                relayMaxBytes,
                checkpoint.orElseThrow(),
                listen,
                log,
                reading.notices(),
                reading.secrets());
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
}
