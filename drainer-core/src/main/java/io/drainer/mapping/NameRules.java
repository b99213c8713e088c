package io.drainer.mapping;

import com.google.common.base.Ascii;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.FilterSettings.TablePattern;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The do-rules and ignore-rules: which tables and databases are this node's. */
final class NameRules {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema", "metrics_schema", "tidb_binlog");

    private record TableRule(NamePattern schema, NamePattern table) {
        boolean matches(TableName name) {
            return schema.matches(name.schema()) && table.matches(name.table());
        }
    }

    private final Shadows shadows;
    private final List<NamePattern> doDatabases;
    private final List<TableRule> doTables;
    private final List<NamePattern> ignoreSchemas;
    private final List<TableRule> ignoreTables;

    NameRules(FilterSettings settings, Shadows shadows) {
        this.shadows = shadows;
        doDatabases = schemaRules(settings.doDatabases(), "replicate-do-db");
        doTables = tableRules(settings.doTables(), "replicate-do-table");
        ignoreSchemas = schemaRules(settings.ignoreSchemas(), "ignore-schemas");
        ignoreTables = tableRules(settings.ignoreTables(), "ignore-table");
    }

    static boolean isSystem(String schema) {
        return SYSTEM_SCHEMAS.contains(Ascii.toLowerCase(schema));
    }

    boolean includes(TableName table) {
        List<TableName> names = shadows.withBases(table);
        return !ignoresSchema(table.schema())
                && !anyMatch(ignoreTables, names)
                && (wantsAllOf(table.schema()) || anyMatch(doTables, names));
    }

    boolean includesDatabase(String schema) {
        return !ignoresSchema(schema)
                && !anyMatch(ignoreTables, List.of(new TableName(schema, "")))
                && (wantsAllOf(schema)
                        || doTables.stream().anyMatch(rule -> rule.schema().matches(schema)));
    }

    boolean takesDatabaseWhole(String schema) {
        return includesDatabase(schema) && wantsAllOf(schema);
    }

    List<String> unmatchedDoRules(Collection<TableName> tables) {
        Stream<String> databases = doDatabases.stream()
                .filter(rule -> tables.stream().noneMatch(table -> rule.matches(table.schema())))
                .map(rule -> "replicate-do-db " + rule.text());
        Stream<String> single = doTables.stream()
                .filter(rule -> tables.stream().noneMatch(rule::matches))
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

    private static boolean anyMatch(List<TableRule> rules, List<TableName> names) {
        return rules.stream().anyMatch(rule -> names.stream().anyMatch(rule::matches));
    }

    private static List<NamePattern> schemaRules(List<String> patterns, String key) {
        return patterns.stream().map(text -> NamePattern.ofFilter(text, key)).toList();
    }

    private static List<TableRule> tableRules(List<TablePattern> patterns, String key) {
        return patterns.stream()
                .map(each -> new TableRule(
                        NamePattern.ofFilter(each.schema(), key), NamePattern.ofFilter(each.table(), key)))
                .toList();
    }
}
