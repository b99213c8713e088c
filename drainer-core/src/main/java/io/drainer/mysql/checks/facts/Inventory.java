package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ListedTable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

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

    /**
     * A table or view under its two names.
     *
     * @param takesRows false if it is known that no row is ever written to it
     */
    public record Member(TableName source, TableName target, boolean takesRows) {}

    /** Of an upstream whose views cannot be told from its tables. */
    public static Inventory of(List<TableName> tables, Filter filter) {
        return of(tables, Set.of(), Set.of(), filter);
    }

    public static Inventory of(CheckedServer upstream, Filter filter) {
        List<ListedTable> tables = upstream.catalog().listTables(false);
        return of(
                Lists.transform(tables, ListedTable::name),
                namesWhere(tables, ListedTable::isView),
                namesWhere(tables, table -> Engine.named(table.engine()) == Engine.MERGE),
                filter);
    }

    private static Set<TableName> namesWhere(List<ListedTable> tables, Predicate<ListedTable> test) {
        return tables.stream().filter(test).map(ListedTable::name).collect(toImmutableSet());
    }

    private static Inventory of(List<TableName> tables, Set<TableName> views, Set<TableName> merges, Filter filter) {
        // The targets keep their spelling, since one check is about those that the downstream would take for one.
        TableMap map = filter.map(Ordering.natural().sortedCopy(tables), UnaryOperator.identity());
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        tables.forEach(table -> seen.add(table.schema()));
        return new Inventory(
                map.listed(),
                views,
                merges,
                map.sources().stream()
                        .map(source -> new Member(
                                source, map.targetOf(source), !views.contains(source) && filter.takesRows(source)))
                        .toList(),
                filter.settings().doDatabases().stream()
                        .filter(name -> FilterSettings.isPlainName(name) && !seen.contains(name))
                        .filter(filter::includesDatabase)
                        .collect(toImmutableSet()));
    }

    /** Without an upstream to ask: the tables that the node has claimed, of which only the downstream names are known. */
    public static Inventory ofClaims(Set<TableName> claims, Filter filter) {
        List<Member> members = claims.stream()
                // A claim outlives a narrowing of the filter.
                .filter(table -> filter.includes(table)
                        || !filter.settings().migrateRules().isEmpty())
                .filter(table -> !table.table().isEmpty())
                .sorted()
                .map(table -> new Member(table, table, true))
                .toList();
        return new Inventory(List.of(), Set.of(), Set.of(), members, Set.of());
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
