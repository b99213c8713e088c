package io.drainer.mysql.checks.server;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Grants;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Reading the binlog takes two global privileges and none on tables. But a server hides the databases, tables, routines and
 * events on which an account has none: the checks would pass them over, and a copy would leave them out without a word.
 *
 * @param needsDefinitions false for a downstream that takes the stream as it is logged
 */
public record UpstreamPrivilegesCheck(
        CheckedServer upstream, Inventory inventory, Filter filter, Startup startup, boolean needsDefinitions)
        implements Check {

    @Override
    public Verdict judge() {
        Grants grants = upstream.grants();
        PrivilegeNeeds needs = new PrivilegeNeeds(upstream);
        needs.require(List.of("REPLICATION SLAVE"), PrivilegeNeeds.SERVER);
        if (!grants.hasGlobal("SUPER")) {
            needs.require(List.of("REPLICATION CLIENT"), PrivilegeNeeds.SERVER);
        }
        if (!needsDefinitions) {
            return needs.verdict();
        }
        if (!namesItsDatabases() && !grants.hasGlobal("SELECT") && !grants.hasGlobal("SHOW DATABASES")) {
            String purpose = "to find all databases that the filter takes";
            if (startup.isFirstCopy() || startup.changesFilter()) {
                needs.require(List.of("SHOW DATABASES"), PrivilegeNeeds.SERVER, purpose);
            } else {
                needs.want(List.of("SHOW DATABASES"), PrivilegeNeeds.SERVER, purpose);
            }
        }
        Supplier<Boolean> meetsNewTables = Suppliers.memoize(startup::meetsNewTables);
        BiConsumer<TableName, TableName> read = (source, target) -> {
            if (startup.awaitsCopy(target)) {
                needs.require(List.of("SELECT", "LOCK TABLES", "SHOW VIEW"), source);
            } else if (!grants.has("SELECT", source) && meetsNewTables.get()) {
                needs.require(List.of("SELECT"), source, "to check its tables");
            } else {
                needs.want(List.of("SELECT"), source, "to check and verify its tables");
            }
        };
        inventory.members().forEach(member -> read.accept(member.source(), member.target()));
        for (String name : searchedDatabases()) {
            TableName source = new TableName(name, "");
            TableName target = new TableName(filter.routeDatabase(name), "");
            read.accept(source, target);
            if (startup.awaitsCopy(target)
                    && filter.takesDatabaseWhole(name)
                    && filter.settings().syncDdl()) {
                needs.require(List.of("EVENT"), source, "to copy its events");
                if (!grants.hasGlobal("SELECT")) {
                    needs.require(List.of("SHOW_ROUTINE"), PrivilegeNeeds.SERVER, "to copy routines");
                }
            }
        }
        return needs.verdict();
    }

    private boolean namesItsDatabases() {
        List<String> rules = new ArrayList<>(filter.settings().doDatabases());
        filter.settings().doTables().forEach(rule -> rules.add(rule.schema()));
        return !rules.isEmpty() && rules.stream().allMatch(FilterSettings::isPlainName);
    }

    /** Those from which the filter may take a table that it does not name, so that all of theirs must be seen. */
    private Set<String> searchedDatabases() {
        Set<String> patterned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        filter.settings().doTables().stream()
                .filter(rule -> !FilterSettings.isPlainName(rule.table()))
                .forEach(rule -> patterned.add(rule.schema()));
        boolean anyDatabase = !patterned.stream().allMatch(FilterSettings::isPlainName);
        Set<String> databases = new TreeSet<>(inventory.databases());
        databases.addAll(upstream.databases());
        databases.addAll(upstream.grants().partlyRevoked());
        return Sets.filter(
                databases,
                name -> filter.takesDatabaseWhole(name)
                        || (filter.includesDatabase(name) && (anyDatabase || patterned.contains(name))));
    }
}
