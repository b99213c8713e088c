package io.drainer.app.config;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.app.product.DownstreamFactory;
import io.drainer.app.product.Products;
import io.drainer.app.product.UpstreamFactory;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Findings;
import io.drainer.app.toml.Section;
import io.drainer.app.toml.Typos;
import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.Filter;
import io.drainer.spi.check.CheckName;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.event.Level;

/**
 * A configuration file, read and checked. Paths from the file are absolute here.
 *
 * @param defaultNodeId present if the node was given no name
 * @param upstream empty after {@link #readWithoutUpstream}
 * @param downstreamType the word of {@code db-type}, for messages
 * @param lanes what {@code worker-count} comes to
 * @param partialColumns {@code sync-mode = 2}: the two sides' tables may have different columns
 * @param listen empty if the node opens no port, and after {@link #readWithoutUpstream}
 * @param logFile empty for standard error
 */
public record Configuration(
        NodeId nodeId,
        Optional<DefaultNodeId> defaultNodeId,
        Path dataDirectory,
        Set<CheckName> ignoredChecks,
        Optional<UpstreamFactory> upstream,
        Filter filter,
        DownstreamFactory downstream,
        String downstreamType,
        int lanes,
        boolean safeMode,
        boolean partialColumns,
        long relayMaxBytes,
        CheckpointBackend checkpoint,
        Optional<ListenSettings> listen,
        Level logLevel,
        Optional<Path> logFile,
        Findings findings) {
    private static final Path DEFAULT_DATA_DIRECTORY = Path.of("data.drainer");
    private static final long DEFAULT_RELAY_BYTES = 10L << 30;

    private static final ImmutableMap<String, Level> LOG_LEVELS = ImmutableMap.of(
            "debug", Level.DEBUG,
            "info", Level.INFO,
            "warn", Level.WARN,
            "warning", Level.WARN,
            "error", Level.ERROR,
            "fatal", Level.ERROR);

    /**
     * Reads the file, taking each value that is exactly <code>${NAME}</code> from the environment.
     *
     * @throws ConfigurationException with every problem that the file has
     */
    public static Configuration read(Path file, Map<String, String> environment) {
        return read(file, environment, true);
    }

    /**
     * As {@link #read}, for commands that never contact the upstream. They must work where its environment variables
     * and TLS files are missing.
     */
    public static Configuration readWithoutUpstream(Path file, Map<String, String> environment) {
        return read(file, environment, false);
    }

    /** Reads the node's own keys, and hands each larger table to its reader. */
    private static Configuration read(Path file, Map<String, String> environment, boolean needsUpstream) {
        Findings findings = new Findings(file, environment);
        Section root = Section.root(findings, Overrides.parse(findings));
        Path dataDirectory = root.folder("data-dir", DEFAULT_DATA_DIRECTORY.toAbsolutePath());
        Optional<DefaultNodeId> defaultNodeId = DefaultNodeId.read(root, dataDirectory);
        Optional<NodeId> nodeId = defaultNodeId.map(DefaultNodeId::id).or(() -> nodeId(root));
        Set<CheckName> ignoredChecks = ignoredChecks(root);
        Level logLevel = root.choice("log-level", LOG_LEVELS).orElse(Level.INFO);
        Optional<Path> logFile = root.file("log-file");
        Optional<UpstreamFactory> upstream = Products.upstream(root, needsUpstream);
        Optional<ListenSettings> listen = ListenReader.read(root, needsUpstream);

        Section syncer = root.table("syncer");
        boolean safeMode = syncer.flag("safe-mode").orElse(false);
        Optional<Filter> filter = FilterReader.read(syncer, !ignoredChecks.contains(CheckName.FOREIGN_KEYS));
        long relayMaxBytes = syncer.table("relay").size("max-size").orElse(DEFAULT_RELAY_BYTES);
        DownstreamFactory downstream = Products.downstream(root, dataDirectory);
        int lanes = LanesReader.read(syncer, downstream, ignoredChecks.contains(CheckName.TRIGGERS));
        boolean partialColumns = Products.partialColumns(syncer.table("to"));
        Optional<CheckpointBackend> checkpoint =
                CheckpointBackend.read(root, dataDirectory, downstream.server().orElse(null));

        LegacyKeys.read(syncer);
        findings.finish();
        return new Configuration(
                nodeId.orElseThrow(),
                defaultNodeId,
                dataDirectory,
                ignoredChecks,
                upstream.map(factory -> factory.feeding(downstream)),
                filter.orElseThrow(),
                downstream,
                syncer.text("db-type").orElse("mysql"),
                lanes,
                safeMode,
                partialColumns,
                relayMaxBytes,
                checkpoint.orElseThrow(),
                listen,
                logLevel,
                logFile,
                findings);
    }

    private static Optional<NodeId> nodeId(Section root) {
        String remedy = "name this job above the first [table] line, as in node-id = \"orders\"";
        root.require("node-id", remedy);
        // Not stripped: the id is the checkpoint's key, so it is taken exactly or refused.
        Optional<String> written = root.text("node-id");
        written.ifPresent(root.findings().secrets()::show);
        return written.flatMap(id -> root.attempt("node-id", () -> new NodeId(id), remedy));
    }

    /** A name that waives nothing is refused, since its user would think that it did. */
    private static Set<CheckName> ignoredChecks(Section root) {
        String key = "ignore-checks";
        Map<String, CheckName> checks = Maps.uniqueIndex(List.of(CheckName.values()), CheckName::toString);
        Set<CheckName> waived = EnumSet.noneOf(CheckName.class);
        for (String written : root.commaSeparated(key)) {
            String name = Ascii.truncate(written.strip(), 80, "...");
            CheckName meant =
                    Typos.meant(name, checks.keySet()).map(checks::get).orElse(null);
            if (meant != null && !meant.waivable()) {
                root.problem(
                        key,
                        "\"%s\" cannot be waived, since that check prevents a loss of data".formatted(name),
                        "remove it, and apply the fix that 'drainer check' gives");
            } else if (checks.containsKey(name)) {
                waived.add(checks.get(name));
            } else {
                Set<String> waivable =
                        Maps.filterValues(checks, CheckName::waivable).keySet();
                String remedy = meant == null
                        ? "write any of: " + String.join(", ", waivable)
                        : "write \"%s\", if that is what you meant".formatted(meant);
                root.problem(key, "\"%s\" is not a check".formatted(name), remedy);
            }
        }
        return Sets.immutableEnumSet(waived);
    }
}
