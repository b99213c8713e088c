package io.drainer.mysql.checks.shape;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.Source;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The upstream as an {@link Inquiry} asks it: for the sources of a target, and their present definitions.
 *
 * @param claimName gives one spelling to all names that the downstream takes for one table
 */
public record UpstreamTables(Source binlog, Endpoint endpoint, Filter filter, UnaryOperator<TableName> claimName) {
    List<TableName> sourcesOf(TableName target) {
        return filter.hasRoutes() ? sourcesAmong(binlog.tables(), target) : List.of(target);
    }

    List<TableName> sourcesAmong(List<TableName> tables, TableName target) {
        return filter.map(tables, claimName).sourcesOf(target).stream()
                .filter(filter::takesRows)
                .toList();
    }

    Map<TableName, TableDefinition> definitionsOf(List<TableName> sources) {
        try (CheckedServer upstream = CheckedServer.connect("upstream", endpoint)) {
            return upstream.definitions(sources);
        }
    }
}
