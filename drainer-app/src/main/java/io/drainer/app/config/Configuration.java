package io.drainer.app.config;

import io.drainer.app.http.ListenSettings;
import io.drainer.app.product.DownstreamFactory;
import io.drainer.app.product.UpstreamFactory;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Findings;
import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.Filter;
import io.drainer.spi.check.CheckName;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.event.Level;

/**
 * A configuration file, read and checked. Paths from the file are absolute here.
 *
 * @param defaultNodeId present if the node was given no name
 * @param downstreamType the word of {@code db-type}, for messages
 * @param partialColumns {@code sync-mode = 2}: the two sides' tables may have different columns
 * @param listen empty if the node opens no port, and after {@link #readWithoutUpstream}
 * @param logFile empty for standard error
 */
public record Configuration(
        NodeId nodeId,
        Optional<DefaultNodeId> defaultNodeId,
        Path dataDirectory,
        Set<CheckName> ignoredChecks,
        UpstreamFactory upstream,
        Filter filter,
        DownstreamFactory downstream,
        String downstreamType,
        boolean safeMode,
        boolean partialColumns,
        long relayMaxBytes,
        CheckpointBackend checkpoint,
        Optional<ListenSettings> listen,
        Level logLevel,
        Optional<Path> logFile,
        Findings findings) {

    /**
     * Reads the file, taking each value that is exactly <code>${NAME}</code> from the environment.
     *
     * @throws ConfigurationException with every problem that the file has
     */
    public static Configuration read(Path file, Map<String, String> environment) {
        return ConfigurationReader.read(file, environment, true);
    }

    /**
     * As {@link #read}, for commands that never contact the upstream. They must work where its environment variables
     * and TLS files are missing.
     */
    public static Configuration readWithoutUpstream(Path file, Map<String, String> environment) {
        return ConfigurationReader.read(file, environment, false);
    }
}
