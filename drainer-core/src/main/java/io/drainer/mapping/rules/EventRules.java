package io.drainer.mapping.rules;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.spi.Dialect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The event filters. Every rule that matches a table counts. A database is tested with an empty table name. */
public final class EventRules {
    private record Rule(Selector source, Set<FilterEvent> events, List<Pattern> statements) {}

    private final List<Rule> rules = new ArrayList<>();
    private final WorkingTables workingTables;
    private final Dialect dialect;

    EventRules(FilterSettings settings, WorkingTables workingTables, Dialect dialect) {
        this.dialect = dialect;
        this.workingTables = workingTables;
        for (FilterSettings.MigrateRule migrate : settings.migrateRules()) {
            Selector source = Selector.of(migrate.source(), settings.caseSensitive());
            for (FilterSettings.EventRule rule : migrate.eventRules()) {
                rules.add(new Rule(
                        source,
                        rule.ignoreEvents().stream()
                                .flatMap(name -> FilterEvent.named(name).stream())
                                .collect(toImmutableSet()),
                        rule.ignoreSql().stream()
                                .map(text -> NamePattern.regex(text, "ignore-sql"))
                                .toList()));
            }
        }
    }

    public Set<FilterEvent> ignored(TableName table) {
        return matching(table).flatMap(rule -> rule.events().stream()).collect(Sets.toImmutableEnumSet());
    }

    /** Whether the downstream table may hold rows that the upstream has removed. */
    public boolean keepsRows(TableName table) {
        return ignoresAny(table, FilterEvent.REMOVALS);
    }

    /** Whether it gathers such rows in the course of ordinary work, and is not just guarded against accidents. */
    public boolean keepsHistory(TableName table) {
        return ignoresAny(table, FilterEvent.PURGES);
    }

    /** Whether any table may have outlived its source downstream. */
    public boolean ignoresDrops() {
        return rules.stream()
                .map(Rule::events)
                .anyMatch(events ->
                        events.contains(FilterEvent.DROP_TABLE) || events.contains(FilterEvent.DROP_DATABASE));
    }

    private boolean ignoresAny(TableName table, Set<FilterEvent> removals) {
        Set<FilterEvent> ignored = ignored(table);
        return !ignored.contains(FilterEvent.INSERT) && !Collections.disjoint(ignored, removals);
    }

    public boolean ignoresSomeText(TableName table) {
        return matching(table).anyMatch(rule -> !rule.statements().isEmpty());
    }

    public boolean ignoresText(TableName table, Entry.Sql sql) {
        return matching(table)
                .flatMap(rule -> rule.statements().stream())
                .anyMatch(pattern -> pattern.matcher(dialect.text(sql)).find());
    }

    private Stream<Rule> matching(TableName table) {
        List<TableName> names = workingTables.withBases(table);
        return rules.stream().filter(rule -> names.stream().anyMatch(rule.source()::matches));
    }
}
