package io.drainer.app.config;

import io.drainer.checkpoint.NodeId;
import io.drainer.mapping.FilterSettings;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.check.CheckName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A configuration file, read and checked. Paths from the file are absolute here.
 *
 * @param defaultNodeId present if the node was given no name
 * @param upstream empty after {@link #readWithoutUpstream}
 * @param partialColumns {@code sync-mode = 2}: the two sides' tables may have different columns
 * @param sessionVariables {@code [syncer.to.params]}; the names are plain identifiers, the values are as written
 * @param listen empty if the node opens no port, and after {@link #readWithoutUpstream}
 * @param notices sentences to log at start, about keys that were accepted and have no effect
 */
public record Configuration(
        Path file,
        NodeId nodeId,
        Optional<DefaultNodeId> defaultNodeId,
        Path dataDirectory,
        Set<CheckName> ignoredChecks,
        Optional<SourceConfig> upstream,
        FilterSettings filter,
        SinkConfig destination,
        DownstreamType downstreamType,
        boolean safeMode,
        boolean partialColumns,
        Map<String, String> sessionVariables,
        long relayMaxBytes,
        CheckpointBackend checkpoint,
        Optional<ListenSettings> listen,
        LogSettings log,
        List<String> notices,
        Secrets secrets) {

    /** The value of {@code db-type}. */
    public enum DownstreamType {
        MYSQL,
        TIDB,
        FILE,
        KAFKA
    }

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

    /**
     * The downstream, for work that needs it to be a SQL server.
     *
     * @throws ConfigurationException if it is not
     */
    public Endpoint downstream() {
        if (destination instanceof SinkConfig.Sql sql) {
            return sql.endpoint();
        }
        throw new ConfigurationException(
                file,
                "syncer.db-type",
                "this command needs a MySQL or TiDB downstream",
                "use it on a node that has one");
    }

    /** The upstream of a configuration that came from {@link #read}, where that is a MySQL server. */
    public MySqlSourceSettings source() {
        if (upstream.orElse(null) instanceof SourceConfig.MySql mySql) {
            return mySql.settings();
        }
        throw new IllegalStateException(file + " has no MySQL upstream, or was read without it");
    }
}
