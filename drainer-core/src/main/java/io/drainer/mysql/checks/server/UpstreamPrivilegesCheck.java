package io.drainer.mysql.checks.server;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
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
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reading the binlog takes two global privileges and none on tables. But a server hides the databases, tables, routines and
 * events on which an account has none: the checks would pass them over, and a copy would leave them out without a word.
 *
 * @param needsDefinitions false for a downstream that takes the stream as it is logged
 */
public record UpstreamPrivilegesCheck(
        CheckedServer upstream, Inventory inventory, Filter filter, Startup startup, boolean needsDefinitions)
        implements Check {
    private static final ImmutableList<String> COPY = ImmutableList.of("SELECT", "LOCK TABLES", "SHOW VIEW");

    @Override
    public Verdict judge() {
        Grants grants = upstream.grants();
        PrivilegeNeeds needs = new PrivilegeNeeds(upstream);
        needs.requireGlobal("REPLICATION SLAVE");
        if (!grants.hasGlobal("SUPER")) {
            needs.requireGlobal("REPLICATION CLIENT");
        }
        if (!needsDefinitions) {
            return needs.verdict();
        }
        if (!namesItsDatabases() && !grants.hasGlobal("SELECT") && !grants.hasGlobal("SHOW DATABASES")) {
            String purpose = "to find all databases that the filter takes";
            if (startup.isFirstCopy() || startup.changesFilter()) {
                needs.requireGlobal("SHOW DATABASES", purpose);
            } else {
                needs.wantGlobal("SHOW DATABASES", purpose);
            }
        }
        List<TableName> read = new ArrayList<>(Lists.transform(inventory.members(), Inventory.Member::source));
        searchedDatabases().forEach(name -> read.add(new TableName(name, "")));
        Supplier<Boolean> meetsNewTables = Suppliers.memoize(() -> startup.isFirst() || startup.changesFilter());
        for (TableName name : read) {
            TableName target = name.table().isEmpty()
                    ? new TableName(filter.routeDatabase(name.schema()), "")
                    : filter.route(name);
            if (startup.awaitsCopy(target)) {
                needs.require(COPY, name);
                if (name.table().isEmpty()
                        && filter.takesDatabaseWhole(name.schema())
                        && filter.settings().syncDdl()) {
                    requirePrograms(needs, name);
                }
            } else if (!grants.has("SELECT", name) && meetsNewTables.get()) {
                needs.require(List.of("SELECT"), name, "to check its tables");
            } else {
                needs.want(List.of("SELECT"), name, "to check and verify its tables");
            }
        }
        return needs.verdict();
    }

    private boolean namesItsDatabases() {
        List<String> rules = Stream.concat(
                        filter.settings().doDatabases().stream(),
                        filter.settings().doTables().stream().map(FilterSettings.TablePattern::schema))
                .toList();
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

    private void requirePrograms(PrivilegeNeeds needs, TableName database) {
        needs.require(List.of("EVENT"), database, "to copy its events");
        if (!upstream.grants().hasGlobal("SELECT")) {
            needs.requireGlobal("SHOW_ROUTINE", "to copy routines");
        }
    }
}
