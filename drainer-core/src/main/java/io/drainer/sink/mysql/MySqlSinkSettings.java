package io.drainer.sink.mysql;

import io.drainer.sink.mysql.rows.Origin;
import io.drainer.sql.Endpoint;
import java.util.Map;

/**
 * The {@code [syncer.to]} table of the configuration.
 *
 * @param sessionVariables the user's {@code params}, as written; those that exactness needs override them
 * @param partialColumns see {@link Dialect#partialColumns}
 */
public record MySqlSinkSettings(
        Endpoint endpoint, Map<String, String> sessionVariables, boolean partialColumns, Origin origin) {
    public MySqlSinkSettings(Endpoint endpoint, Map<String, String> sessionVariables, boolean partialColumns) {
        this(endpoint, sessionVariables, partialColumns, Origin.UNKNOWN);
    }
}
