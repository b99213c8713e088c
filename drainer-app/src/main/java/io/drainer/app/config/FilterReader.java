package io.drainer.app.config;

import io.drainer.app.toml.Section;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mapping.rules.FilterSettings.EventRule;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import io.drainer.mysql.ddl.MySqlDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the filters and routes of {@code [syncer]}. */
final class FilterReader {
    /** How a filter words a bad rule: key, fault and remedy. */
    private static final Pattern FILTER_MESSAGE = Pattern.compile("(?s)([a-z-]+): (.*); (.*)");

    private FilterReader() {}

    static FilterSettings read(Section syncer) {
        Map<String, EventRule> eventRules = eventRules(syncer.table("binlog-filter-rule"));
        FilterSettings settings = new FilterSettings(
                syncer.texts("replicate-do-db"),
                tablePatterns(syncer, "replicate-do-table"),
                syncer.commaSeparated("ignore-schemas"),
                tablePatterns(syncer, "ignore-table"),
                syncer.tables("table-migrate-rule").stream()
                        .map(rule -> migrateRule(rule, eventRules))
                        .toList(),
                syncer.flag("case-sensitive").orElse(false),
                syncer.flag("sync-ddl").orElse(true));
        settings.doDatabases().forEach(syncer.reading()::name);
        validate(syncer, settings);
        return settings;
    }

    /** A filter stops at its first bad rule, so each rule is tried alone. Together they may still conflict. */
    private static void validate(Section syncer, FilterSettings all) {
        List<String> noNames = List.of();
        List<TablePattern> noTables = List.of();
        List<FilterSettings> trials = new ArrayList<>();
        all.doDatabases().forEach(name -> trials.add(nameRules(List.of(name), noTables, noNames, noTables)));
        all.doTables().forEach(table -> trials.add(nameRules(noNames, List.of(table), noNames, noTables)));
        all.ignoreSchemas().forEach(name -> trials.add(nameRules(noNames, noTables, List.of(name), noTables)));
        all.ignoreTables().forEach(table -> trials.add(nameRules(noNames, noTables, noNames, List.of(table))));
        for (MigrateRule rule : all.migrateRules()) {
            trials.add(
                    new FilterSettings(noNames, noTables, noNames, noTables, List.of(rule), all.caseSensitive(), true));
        }
        trials.add(all);
        for (FilterSettings trial : trials) {
            try {
                var unused = new Filter(trial, new MySqlDialect());
            } catch (IllegalArgumentException e) {
                Matcher parts = FILTER_MESSAGE.matcher(String.valueOf(e.getMessage()));
                if (parts.matches()) {
                    syncer.problem(parts.group(1), parts.group(2), parts.group(3));
                } else {
                    syncer.reading()
                            .problem(
                                    syncer.path(), String.valueOf(e.getMessage()), "see docs/filters.md for the rules");
                }
            }
        }
    }

    private static FilterSettings nameRules(
            List<String> doDatabases,
            List<TablePattern> doTables,
            List<String> ignoreSchemas,
            List<TablePattern> ignoreTables) {
        return new FilterSettings(doDatabases, doTables, ignoreSchemas, ignoreTables, List.of(), false, true);
    }

    private static List<TablePattern> tablePatterns(Section syncer, String key) {
        List<TablePattern> patterns = new ArrayList<>();
        for (Section entry : syncer.tables(key)) {
            entry.require("db-name", "give both db-name and tbl-name");
            entry.require("tbl-name", "give both db-name and tbl-name; \"~.*\" matches every table");
            Optional<String> table = entry.text("tbl-name");
            entry.text("db-name")
                    .ifPresent(schema -> table.ifPresent(name -> patterns.add(new TablePattern(schema, name))));
        }
        return List.copyOf(patterns);
    }

    private static Map<String, EventRule> eventRules(Section rules) {
        Map<String, EventRule> byName = new TreeMap<>();
        for (String name : rules.keys()) {
            Section rule = rules.table(name);
            byName.put(name, new EventRule(rule.texts("ignore-event"), rule.texts("ignore-sql")));
        }
        return byName;
    }

    private static MigrateRule migrateRule(Section rule, Map<String, EventRule> defined) {
        List<EventRule> eventRules = new ArrayList<>();
        for (String name : rule.texts("binlog-filter-rule")) {
            EventRule eventRule = defined.get(name);
            if (eventRule == null) {
                rule.problem(
                        "binlog-filter-rule",
                        "no rule is named \"%s\"".formatted(name),
                        "add [syncer.binlog-filter-rule.%s], or name one of %s".formatted(name, defined.keySet()));
            } else {
                eventRules.add(eventRule);
            }
        }
        Section source = rule.table("source");
        source.require("schema", "write it as { schema = \"shop\", table = \"orders\" }; the table is optional");
        return new MigrateRule(
                names(source), rule.has("target") ? names(rule.table("target")) : null, List.copyOf(eventRules));
    }

    private static TablePattern names(Section side) {
        return new TablePattern(
                side.text("schema").orElse(""), side.text("table").orElse(""));
    }
}
