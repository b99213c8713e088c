package io.drainer.mysql.checks.server;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.server.catalog.Grants;
import io.drainer.mysql.server.catalog.Permission;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Reading the binlog takes global privileges and none on tables. But a server hides the databases, tables, routines and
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
        needs.require(Permission.SEE_BINLOG);
        needs.require(Permission.SEE_SOURCES);
        if (!needsDefinitions) {
            return needs.verdict();
        }
        Visibility visibility = new Visibility(upstream, inventory, filter);
        if (startup.copies()) {
            visibility.requireAll(needs);
        } else if (visibility.mayMissDatabases()) {
            if (startup.changesFilter()) {
                needs.require(List.of("SHOW DATABASES"), PrivilegeNeeds.SERVER, Visibility.TO_FIND_DATABASES);
            } else {
                needs.want(List.of("SHOW DATABASES"), PrivilegeNeeds.SERVER, Visibility.TO_FIND_DATABASES);
            }
        }
        Set<TableName> outsideSnapshot = inventory.listed().stream()
                .filter(table ->
                        table.kind() == TableKind.BASE && !table.engine().equalsIgnoreCase("InnoDB"))
                .map(ListedTable::name)
                .collect(toImmutableSet());
        Supplier<Boolean> meetsNewTables = Suppliers.memoize(startup::meetsNewTables);
        BiConsumer<TableName, TableName> read = (source, target) -> {
            if (startup.awaitsCopy(target)) {
                needs.require(visibility.toCopy(outsideSnapshot.contains(source)), source);
            } else if (!grants.has("SELECT", source) && meetsNewTables.get()) {
                needs.require(List.of("SELECT"), source, "to check its tables");
            } else {
                needs.want(List.of("SELECT"), source, "to check and verify its tables");
            }
        };
        inventory.members().forEach(member -> read.accept(member.source(), member.target()));
        for (String name : visibility.searchedDatabases()) {
            TableName source = new TableName(name, "");
            TableName target = new TableName(filter.routeDatabase(name), "");
            read.accept(source, target);
            if (startup.awaitsCopy(target)
                    && filter.takesDatabaseWhole(name)
                    && filter.settings().syncDdl()) {
                needs.require(List.of("EVENT"), source, "to copy its events");
                needs.requireRoutines(name);
            }
        }
        return needs.verdict();
    }
}
