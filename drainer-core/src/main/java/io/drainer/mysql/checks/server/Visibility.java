package io.drainer.mysql.checks.server;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Whether the upstream shows the account every table that the filter takes. A hidden table looks like a dropped one, so
 * only the account's grants can tell.
 */
public record Visibility(CheckedServer upstream, Inventory inventory, Filter filter) implements Check {
    static final String TO_FIND_DATABASES = "to find all databases that the filter takes";

    @Override
    public Verdict judge() {
        PrivilegeNeeds needs = new PrivilegeNeeds(upstream);
        requireAll(needs);
        return needs.verdict();
    }

    void requireAll(PrivilegeNeeds needs) {
        if (mayMissDatabases()) {
            needs.require(List.of("SHOW DATABASES"), PrivilegeNeeds.SERVER, TO_FIND_DATABASES);
        }
        Set<String> databases = knownDatabases();
        for (FilterSettings.TablePattern rule : filter.settings().doTables()) {
            // A grant goes by the upstream's spelling, which a rule need not have.
            if (FilterSettings.isPlainName(rule.schema())
                    && databases.stream().noneMatch(rule.schema()::equalsIgnoreCase)) {
                databases.add(rule.schema());
            }
        }
        List<TableName> unproven = unlistedTables(databases);
        searched(databases).forEach(database -> unproven.add(new TableName(database, "")));
        for (TableName name : unproven) {
            // SELECT is enough to see it, but a fix with no more than that would lead to another refusal.
            if (!upstream.grants().has("SELECT", name)) {
                needs.require(toCopy(false), name);
            }
        }
    }

    /** A server that tells the place of a snapshot needs no lock for a table that the snapshot covers. */
    List<String> toCopy(boolean outsideSnapshot) {
        return outsideSnapshot || !upstream.has(Trait.SNAPSHOT_POSITIONS)
                ? List.of("SELECT", "LOCK TABLES", "SHOW VIEW")
                : List.of("SELECT", "SHOW VIEW");
    }

    boolean mayMissDatabases() {
        return !namesItsDatabases()
                && !upstream.grants().hasGlobal("SELECT")
                && !upstream.grants().hasGlobal("SHOW DATABASES");
    }

    private boolean namesItsDatabases() {
        List<String> rules = new ArrayList<>(filter.settings().doDatabases());
        filter.settings().doTables().forEach(rule -> rules.add(rule.schema()));
        return !rules.isEmpty() && rules.stream().allMatch(FilterSettings::isPlainName);
    }

    /** Those from which the filter may take a table that it does not name, so that all of theirs must be seen. */
    Set<String> searchedDatabases() {
        return searched(knownDatabases());
    }

    private Set<String> knownDatabases() {
        Set<String> databases = new TreeSet<>(inventory.databases());
        databases.addAll(upstream.databases());
        databases.addAll(upstream.grants().partlyRevoked());
        return databases;
    }

    private Set<String> searched(Set<String> databases) {
        Set<String> patterned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        filter.settings().doTables().stream()
                .filter(rule -> !FilterSettings.isPlainName(rule.table()))
                .forEach(rule -> patterned.add(rule.schema()));
        boolean anyDatabase = !patterned.stream().allMatch(FilterSettings::isPlainName);
        return Sets.filter(
                databases,
                name -> filter.takesDatabaseWhole(name)
                        || (filter.includesDatabase(name) && (anyDatabase || patterned.contains(name))));
    }

    /** The tables that the filter names in these databases, and that the upstream does not show. */
    private List<TableName> unlistedTables(Set<String> databases) {
        Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        inventory.members().forEach(member -> listed.add(member.source().toString()));
        List<TableName> unlisted = new ArrayList<>();
        for (FilterSettings.TablePattern rule : filter.settings().doTables()) {
            if (FilterSettings.isPlainName(rule.table())) {
                databases.stream()
                        .map(database -> new TableName(database, rule.table()))
                        .filter(table -> filter.includes(table) && !listed.contains(table.toString()))
                        .forEach(unlisted::add);
            }
        }
        return unlisted;
    }
}
