package io.drainer.mapping.rules;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.spi.Dialect;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The {@link FilterSettings}, compiled.
 *
 * @param dialect that of the statements which they are applied to
 */
public record Rules(
        FilterSettings settings,
        NameRules names,
        Routes routes,
        List<EventFilter> eventFilters,
        WorkingTables workingTables,
        Dialect dialect) {
    /** What one migrate rule has the node ignore. */
    record EventFilter(Selector source, Set<FilterEvent> events, List<Pattern> statements) {
        EventFilter(MigrateRule rule, boolean caseSensitive) {
            this(
                    Selector.of(rule.source(), caseSensitive),
                    FilterEvent.named(rule.ignoreEvents()),
                    rule.ignoreSql().stream()
                            .map(text -> NamePattern.regex(text, "ignore-sql"))
                            .toList());
        }
    }

    public static Rules compile(FilterSettings settings, Dialect dialect) {
        WorkingTables workingTables = new WorkingTables(settings);
        return new Rules(
                settings,
                new NameRules(settings, workingTables),
                new Routes(settings, workingTables),
                settings.migrateRules().stream()
                        .map(rule -> new EventFilter(rule, settings.caseSensitive()))
                        .toList(),
                workingTables,
                dialect);
    }

    /** Every event filter that matches the table counts. A database is asked about with an empty table name. */
    public SourceRules of(TableName table) {
        List<TableName> withBases = workingTables.withBases(table);
        List<EventFilter> matching = eventFilters.stream()
                .filter(rule -> rule.source().matchesAny(withBases))
                .toList();
        return new SourceRules(
                this,
                table,
                names.includes(table),
                routes.route(table),
                matching.stream().flatMap(rule -> rule.events().stream()).collect(Sets.toImmutableEnumSet()),
                matching.stream().flatMap(rule -> rule.statements().stream()).toList());
    }

    /** Whether any table may have outlived its source downstream. */
    public boolean ignoresDrops() {
        return eventFilters.stream()
                .flatMap(rule -> rule.events().stream())
                .anyMatch(event -> event == FilterEvent.DROP_TABLE || event == FilterEvent.DROP_DATABASE);
    }
}
