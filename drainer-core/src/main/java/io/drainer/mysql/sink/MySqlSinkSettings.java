package io.drainer.mysql.sink;

import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.sink.rows.RowOrigin;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code [syncer.to]} table of the configuration.
 *
 * @param sessionVariables the user's {@code params}, as written; those that exactness needs override them
 * @param partialColumns see {@link io.drainer.mysql.sink.rows.RowDialect#partialColumns}
 * @param collations {@code [syncer.collations]}: what stands in for those that the server lacks
 */
public record MySqlSinkSettings(
        Endpoint endpoint,
        Map<String, String> sessionVariables,
        boolean partialColumns,
        Optional<RowOrigin> origin,
        Map<String, String> collations) {}
