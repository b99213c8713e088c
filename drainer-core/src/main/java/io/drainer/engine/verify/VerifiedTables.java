package io.drainer.engine.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.definition.Renaming;
import io.drainer.engine.verify.rows.Servers;
import io.drainer.engine.verify.rows.VerifiedServer;
import io.drainer.mapping.Filter;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The tables and views of the two sides, and which of them are this node's. */
final class VerifiedTables {
    /** A downstream table, the upstream tables that go into it, and about how many rows those have. */
    record Pair(TableName target, List<TableName> sources, long estimate) {}

    private final Filter filter;
    private final Set<TableName> downstream;
    private final Map<TableName, Long> upstream;
    private final boolean ignoresCase;
    private final boolean upstreamIgnoresCase;
    private final boolean sameSeries;
    private final Set<String> databases;
    private final ListMultimap<TableName, TableName> sources =
            MultimapBuilder.treeKeys().arrayListValues().build();

    VerifiedTables(Servers servers, Filter filter) {
        this.filter = filter;
        ignoresCase = servers.downstream().call((connection, catalog) -> catalog.ignoresCase());
        upstreamIgnoresCase = servers.upstream().call((connection, catalog) -> catalog.ignoresCase());
        sameSeries = series(servers.upstream()).equals(series(servers.downstream()));
        downstream = list(servers.downstream(), "0").keySet().stream()
                .map(this::fold)
                .collect(toImmutableSet());
        upstream = list(servers.upstream(), "table_rows");
        databases = upstream.keySet().stream().map(TableName::schema).collect(toImmutableSet());
        upstream.keySet().stream().filter(filter::includes).forEach(source -> sources.put(target(source), source));
    }

    /** All of MySQL 8 prints the same conversions. They went with some release of 9. */
    private static String series(VerifiedServer server) {
        return server.call((connection, catalog) -> {
            int major = connection.getMetaData().getDatabaseMajorVersion();
            return major + (major < 9 ? "" : "." + connection.getMetaData().getDatabaseMinorVersion());
        });
    }

    boolean sameSeries() {
        return sameSeries;
    }

    private static Map<TableName, Long> list(VerifiedServer server, String estimate) {
        return server.call((connection, catalog) -> ImmutableSortedMap.copyOf(Queries.list(
                connection,
                "SELECT table_schema, table_name, " + estimate + " FROM information_schema.tables"
                        + " WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')",
                row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getLong(3)))));
    }

    /** All that the filters take, and the downstream tables that look like this node's but have no source. */
    List<Pair> pairs(NodeId node, Map<TableName, NodeId> claims) {
        // The node keeps its claim on a table that was renamed out of its filter.
        Set<TableName> leftOut = upstream.keySet().stream().map(this::target).collect(toImmutableSet());
        Set<TableName> targets = new TreeSet<>(sources.keySet());
        for (TableName table : Sets.difference(downstream, leftOut)) {
            if (claims.containsKey(table)
                    ? node.equals(claims.get(table)) && filter.mayWrite(table)
                    : !possibleSources(table).isEmpty()) {
                targets.add(table);
            }
        }
        return targets.stream().map(this::pair).toList();
    }

    /** The names under which the upstream could have that downstream table, in the databases that it shows. */
    List<TableName> possibleSources(TableName table) {
        return databases.stream()
                .filter(database -> filter.routeDatabase(database).equalsIgnoreCase(table.schema()))
                .map(database -> new TableName(database, table.table()))
                .filter(source -> filter.includes(source) && target(source).equals(table))
                .filter(source -> !upstream.containsKey(Catalog.fold(source, upstreamIgnoresCase)))
                .toList();
    }

    Pair pair(TableName target) {
        List<TableName> own = List.copyOf(sources.get(target));
        return new Pair(
                target,
                own,
                own.stream()
                        .mapToLong(source -> upstream.getOrDefault(source, 0L))
                        .sum());
    }

    Renaming upstreamNames() {
        return new Renaming(
                this::target, database -> target(filter.routeDatabase(database)), ignoresCase || upstreamIgnoresCase);
    }

    Renaming downstreamNames() {
        return new Renaming(this::fold, this::target, ignoresCase || upstreamIgnoresCase);
    }

    private TableName target(TableName source) {
        return fold(filter.route(source));
    }

    private String target(String database) {
        return fold(new TableName(database, "")).schema();
    }

    private TableName fold(TableName name) {
        return Catalog.fold(name, ignoresCase);
    }
}
