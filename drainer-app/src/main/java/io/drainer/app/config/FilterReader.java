package io.drainer.app.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.toml.Section;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mapping.rules.FilterSettings.EventRule;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import io.drainer.mapping.rules.NamePattern;
import io.drainer.mysql.ddl.MySqlDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the filters and routes of {@code [syncer]}. */
final class FilterReader {
    /** How a filter words a bad rule: key, fault and remedy. */
    private static final Pattern FILTER_MESSAGE = Pattern.compile("(?s)([a-z-]+): (.*); (.*)");

    private FilterReader() {}

    /** Empty if a problem has been noted. A filter stops at its first bad rule, so each is also tried as it is read. */
    static Optional<Filter> read(Section syncer, boolean guardsCascades) {
        Map<String, EventRule> eventRules = eventRules(syncer.table("binlog-filter-rule"));
        List<MigrateRule> migrateRules = syncer.tables("table-migrate-rule").stream()
                .map(rule -> migrateRule(rule, eventRules))
                .toList();
        FilterSettings settings = new FilterSettings(
                names(syncer, "replicate-do-db", syncer::texts),
                tablePatterns(syncer, "replicate-do-table"),
                names(syncer, "ignore-schemas", syncer::commaSeparated),
                tablePatterns(syncer, "ignore-table"),
                migrateRules,
                syncer.flag("case-sensitive").orElse(false),
                syncer.flag("sync-ddl").orElse(true));
        settings.doDatabases().forEach(syncer.findings().secrets()::show);
        for (MigrateRule rule : migrateRules) {
            FilterSettings alone = new FilterSettings(
                    List.of(), List.of(), List.of(), List.of(), List.of(rule), settings.caseSensitive(), true);
            compile(syncer, () -> new Filter(alone, new MySqlDialect()));
        }
        return compile(syncer, () -> new Filter(settings, new MySqlDialect(), guardsCascades));
    }

    @CanIgnoreReturnValue
    private static <T> Optional<T> compile(Section syncer, Supplier<T> rules) {
        try {
            return Optional.of(rules.get());
        } catch (IllegalArgumentException e) {
            String message = String.valueOf(e.getMessage());
            Matcher parts = FILTER_MESSAGE.matcher(message);
            if (parts.matches()) {
                syncer.problem(parts.group(1), parts.group(2), parts.group(3));
            } else {
                syncer.findings().problem(syncer.path(), message, "see docs/filters.md for the rules");
            }
            return Optional.empty();
        }
    }

    private static List<String> names(Section syncer, String key, Function<String, List<String>> getter) {
        List<String> names = getter.apply(key);
        names.forEach(name -> compile(syncer, () -> NamePattern.ofFilter(name, key)));
        return names;
    }

    private static List<TablePattern> tablePatterns(Section syncer, String key) {
        List<TablePattern> patterns = new ArrayList<>();
        for (Section entry : syncer.tables(key)) {
            entry.require("db-name", "give both db-name and tbl-name");
            entry.require("tbl-name", "give both db-name and tbl-name; \"~.*\" matches every table");
            TablePattern pattern = pattern(entry, "db-name", "tbl-name");
            compile(syncer, () -> NamePattern.ofFilter(pattern.schema(), key));
            compile(syncer, () -> NamePattern.ofFilter(pattern.table(), key));
            patterns.add(pattern);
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
        TablePattern target = rule.has("target") ? pattern(rule.table("target"), "schema", "table") : null;
        return new MigrateRule(pattern(source, "schema", "table"), target, List.copyOf(eventRules));
    }

    private static TablePattern pattern(Section entry, String schemaKey, String tableKey) {
        return new TablePattern(
                entry.text(schemaKey).orElse(""), entry.text(tableKey).orElse(""));
    }
}
