package io.drainer.engine.check;

import io.drainer.checkpoint.Position;
import io.drainer.mapping.FilterSettings;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.Check;
import io.drainer.spi.CheckName;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the checks must know beyond a node's parts.
 *
 * @param configuredStart empty unless the configuration names a position, as "latest" does not
 * @param storeApart the server and account of a MySQL checkpoint store, unless both are the downstream's
 */
public record CheckSettings(
        UpstreamKind upstream,
        DownstreamKind downstream,
        Optional<Position> configuredStart,
        FilterSettings filter,
        Path dataDirectory,
        Optional<Endpoint> storeApart,
        Set<CheckName> waived) {

    /** Every kind gets the checks of position, identity and claims, through its source. */
    public sealed interface UpstreamKind {
        record MySql(Endpoint endpoint) implements UpstreamKind {}

        /**
         * An upstream that is known only as a source, such as a TiDB cluster.
         *
         * @param listsTables false if its tables show only in the stream
         * @param own further checks, made if it can be reached
         */
        record Other(boolean listsTables, Map<CheckName, Check> own) implements UpstreamKind {}
    }

    /** Decides which checks of tables apply, and what the upstream has to log. */
    public sealed interface DownstreamKind {
        /** MySQL or TiDB. */
        record Sql(Endpoint endpoint, boolean partialColumns, Map<String, String> params) implements DownstreamKind {
            /** What a node writes under sql_log_bin = 0 goes no further, so it cannot be part of a loop. */
            public boolean logsWrites() {
                return params.entrySet().stream()
                        .noneMatch(param -> param.getKey().equalsIgnoreCase("sql_log_bin")
                                && param.getValue().matches("(?i)'?(0|off|false)'?"));
            }
        }

        /**
         * Files or Kafka, which have no table definitions.
         *
         * @param wholeRows whether the format needs each row whole, with its column names and its cascades
         * @param own further checks, such as {@link CheckName#DOWNSTREAM}
         */
        record Messages(boolean wholeRows, Map<CheckName, Check> own) implements DownstreamKind {}
    }
}
