package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.mapping.Filter;
import io.drainer.mapping.FilterSettings;
import io.drainer.model.table.Engine;
import io.drainer.state.Claims;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The tables that a node replicates, as far as they are known.
 *
 * @param upstreamTables all that the upstream shows, whether the filter takes them or not
 * @param views those of them that are known to be views
 * @param merges those of them that are MERGE tables
 * @param unseenDatabases those that replicate-do-db names, and in which the upstream shows no table
 */
public record Inventory(
        List<TableName> upstreamTables,
        Set<TableName> views,
        Set<TableName> merges,
        List<Member> members,
        Set<String> unseenDatabases) {
    public static final Inventory NOTHING = new Inventory(List.of(), Set.of(), Set.of(), List.of(), Set.of());

    private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{N}_$ -]+");

    /**
     * A table or view under its two names.
     *
     * @param takesRows false if it is known that no row is ever written to it
     */
    public record Member(TableName source, TableName target, boolean takesRows) {}

    /** Of an upstream whose views cannot be told from its tables. */
    public static Inventory of(List<TableName> tables, Filter filter, FilterSettings settings) {
        return of(tables, Set.of(), Set.of(), filter, settings);
    }

    public static Inventory of(CheckedServer upstream, Filter filter, FilterSettings settings) {
        Map<TableName, String> engines = ImmutableMap.copyOf(upstream.list(
                """
                SELECT table_schema, table_name, IF(table_type = 'VIEW', 'VIEW', IFNULL(engine, '')) FROM information_schema.tables
                WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
                """, row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3))));
        return of(
                List.copyOf(engines.keySet()),
                Maps.filterValues(engines, "VIEW"::equals).keySet(),
                Maps.filterValues(engines, engine -> Engine.named(engine) == Engine.MERGE)
                        .keySet(),
                filter,
                settings);
    }

    private static Inventory of(
            List<TableName> tables,
            Set<TableName> views,
            Set<TableName> merges,
            Filter filter,
            FilterSettings settings) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        tables.forEach(table -> seen.add(table.schema()));
        return new Inventory(
                tables,
                views,
                merges,
                tables.stream()
                        .filter(filter::includes)
                        .sorted()
                        .map(table -> new Member(
                                table, filter.route(table), !views.contains(table) && filter.takesRows(table)))
                        .toList(),
                settings.doDatabases().stream()
                        .filter(name -> isPlainName(name) && !seen.contains(name))
                        .filter(filter::includesDatabase)
                        .collect(toImmutableSet()));
    }

    /** Without an upstream to ask: the tables that the node has claimed, of which only the downstream names are known. */
    public static Inventory claimedBy(NodeParts node, FilterSettings settings) {
        return new Inventory(
                List.of(),
                Set.of(),
                Set.of(),
                Claims.heldBy(node.store(), node.id()).stream()
                        // A claim outlives a narrowing of the filter.
                        .filter(table -> node.filter().includes(table)
                                || !settings.migrateRules().isEmpty())
                        .filter(table -> !table.table().isEmpty())
                        .sorted()
                        .map(table -> new Member(table, table, true))
                        .toList(),
                Set.of());
    }

    /** Whether a rule of the filter stands for one name, and is no pattern. */
    public static boolean isPlainName(String rule) {
        return PLAIN_NAME.matcher(rule).matches();
    }

    /** The upstream's databases that the node takes anything from. */
    public Set<String> databases() {
        Set<String> databases = new TreeSet<>(unseenDatabases);
        members.forEach(member -> databases.add(member.source().schema()));
        return databases;
    }

    /** The members that rows may be written to. */
    public List<Member> written() {
        return members.stream().filter(Member::takesRows).toList();
    }
}
