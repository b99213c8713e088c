package io.drainer.mysql.checks.facts;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.table.ListedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The tables that a node replicates, as far as they are known.
 *
 * @param listed all that the upstream shows, whether the filter takes them or not
 * @param databases the upstream's that the node takes anything from, or that replicate-do-db names and that show no table
 */
public record Inventory(List<ListedTable> listed, List<Member> members, Set<String> databases) {
    public static final Inventory NOTHING = new Inventory(List.of(), List.of(), Set.of());

    /**
     * A table or view under its two names. The target keeps its spelling, since one check is about those that the
     * downstream would take for one.
     *
     * @param takesRows false if it is known that no row is ever written to it
     */
    public record Member(TableName source, TableName target, boolean isView, boolean takesRows) {}

    public static Inventory of(CheckedServer upstream, Filter filter) {
        return of(upstream.catalog().listTables(false), filter);
    }

    /** Of an upstream whose views cannot be told from its tables. */
    public static Inventory ofNames(List<TableName> tables, Filter filter) {
        return of(
                tables.stream().map(name -> new ListedTable(name, false, "", 0)).toList(), filter);
    }

    private static Inventory of(List<ListedTable> listed, Filter filter) {
        List<Member> members = new ArrayList<>();
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (ListedTable table : listed) {
            TableName name = table.name();
            seen.add(name.schema());
            if (filter.includes(name)) {
                boolean takesRows = !table.isView() && filter.takesRows(name);
                members.add(new Member(name, filter.route(name), table.isView(), takesRows));
            }
        }
        members.sort(Comparator.comparing(Member::source));
        Set<String> databases = databasesOf(members);
        filter.settings().doDatabases().stream()
                .filter(name -> FilterSettings.isPlainName(name) && !seen.contains(name))
                .filter(filter::includesDatabase)
                .forEach(databases::add);
        return new Inventory(listed, members, databases);
    }

    /** Without an upstream to ask: the tables that the node has claimed, of which only the downstream names are known. */
    public static Inventory ofClaims(Set<TableName> claims, Filter filter) {
        List<Member> members = claims.stream()
                // A claim outlives a narrowing of the filter.
                .filter(table -> filter.includes(table)
                        || !filter.settings().migrateRules().isEmpty())
                .filter(table -> !table.table().isEmpty())
                .sorted()
                .map(table -> new Member(table, table, false, true))
                .toList();
        return new Inventory(List.of(), members, databasesOf(members));
    }

    private static Set<String> databasesOf(List<Member> members) {
        return new TreeSet<>(Lists.transform(members, member -> member.source().schema()));
    }

    /** The members that rows may be written to. */
    public List<Member> written() {
        return members.stream().filter(Member::takesRows).toList();
    }
}
