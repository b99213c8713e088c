package io.drainer.mapping.rules;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import io.drainer.model.table.SystemSchemas;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The do-rules and ignore-rules: which tables and databases are this node's. */
public final class NameRules {
    /** The servers' own, and that of the checkpoints. The stored digest of the settings depends on this list. */
    private static final Set<String> SYSTEM_SCHEMAS = Sets.union(SystemSchemas.ALL, Set.of(SystemSchemas.OWN));

    private final WorkingTables workingTables;
    private final List<NamePattern> doDatabases;
    private final List<Selector> doTables;
    private final List<NamePattern> ignoreSchemas;
    private final List<Selector> ignoreTables;

    NameRules(FilterSettings settings, WorkingTables workingTables) {
        this.workingTables = workingTables;
        doDatabases = schemaRules(settings.doDatabases(), "replicate-do-db");
        doTables = tableRules(settings.doTables(), "replicate-do-table");
        ignoreSchemas = schemaRules(settings.ignoreSchemas(), "ignore-schemas");
        ignoreTables = tableRules(settings.ignoreTables(), "ignore-table");
    }

    public static boolean isSystem(String schema) {
        return SYSTEM_SCHEMAS.contains(Ascii.toLowerCase(schema));
    }

    public boolean includes(TableName table) {
        List<TableName> names = workingTables.withBases(table);
        return !ignoresSchema(table.schema())
                && !anyMatch(ignoreTables, names)
                && (wantsAllOf(table.schema()) || anyMatch(doTables, names));
    }

    public boolean includesDatabase(String schema) {
        return !ignoresSchema(schema)
                && !anyMatch(ignoreTables, List.of(new TableName(schema, "")))
                && (wantsAllOf(schema)
                        || doTables.stream().anyMatch(rule -> rule.schema().matches(schema)));
    }

    public boolean takesDatabaseWhole(String schema) {
        return includesDatabase(schema) && wantsAllOf(schema);
    }

    public List<String> unmatchedDoRules(Collection<TableName> tables) {
        Stream<String> databases = doDatabases.stream()
                .filter(rule -> tables.stream().noneMatch(table -> rule.matches(table.schema())))
                .map(rule -> "replicate-do-db " + rule.text());
        Stream<String> single = doTables.stream()
                .filter(rule -> !rule.matchesAny(tables))
                .map(rule -> "replicate-do-table " + rule.schema().text() + "."
                        + rule.table().text());
        return Stream.concat(databases, single).toList();
    }

    private boolean ignoresSchema(String schema) {
        return isSystem(schema) || ignoreSchemas.stream().anyMatch(rule -> rule.matches(schema));
    }

    private boolean wantsAllOf(String schema) {
        return (doDatabases.isEmpty() && doTables.isEmpty())
                || doDatabases.stream().anyMatch(rule -> rule.matches(schema));
    }

    private static boolean anyMatch(List<Selector> rules, List<TableName> names) {
        return rules.stream().anyMatch(rule -> rule.matchesAny(names));
    }

    private static List<NamePattern> schemaRules(List<String> patterns, String key) {
        return patterns.stream().map(text -> NamePattern.ofFilter(text, key)).toList();
    }

    private static List<Selector> tableRules(List<TablePattern> patterns, String key) {
        return patterns.stream()
                .map(each ->
                        new Selector(NamePattern.ofFilter(each.schema(), key), NamePattern.ofFilter(each.table(), key)))
                .toList();
    }
}
