package io.drainer.mapping.rules;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.Dialect;
import java.util.Collections;
import java.util.Set;

/**
 * The {@link FilterSettings}, compiled.
 *
 * @param dialect that of the statements which they are applied to
 */
public record Rules(
        FilterSettings settings,
        NameRules names,
        Routes routes,
        EventRules events,
        WorkingTables workingTables,
        Dialect dialect) {
    public static Rules of(FilterSettings settings, Dialect dialect) {
        WorkingTables workingTables = new WorkingTables(settings);
        return new Rules(
                settings,
                new NameRules(settings, workingTables),
                new Routes(settings, workingTables),
                new EventRules(settings, workingTables, dialect),
                workingTables,
                dialect);
    }

    /** Equal for settings that mean the same, in any process. */
    public String digest() {
        return SettingsDigest.of(settings);
    }

    public Cascades cascades() {
        return new Cascades(names, events);
    }

    /** Whether the downstream lacks rows of the one table that it would need once they are the other's. */
    public boolean lacksRows(TableName from, TableName to) {
        // A history may go on under any name, with the rows that the upstream has deleted.
        return !names.includes(from)
                || !events.ignored(to)
                        .containsAll(Sets.intersection(
                                events.ignored(from), Set.of(FilterEvent.INSERT, FilterEvent.UPDATE)));
    }

    /** Whether the table's target is written to, and may hold other rows than the table does. */
    public boolean givesOtherRows(TableName table) {
        Set<FilterEvent> ignored = events.ignored(table);
        return !ignored.containsAll(FilterEvent.ROWS)
                && ((routes.isMerged(table) && !routes.isContested(table))
                        || !Collections.disjoint(ignored, Sets.union(FilterEvent.ROWS, FilterEvent.REMOVALS)));
    }

    /** Whether the table keeps its own name, although a route could lead another table into that. */
    public boolean isNamesake(TableName table) {
        return names.includes(table) && routes.route(table).equals(table) && routes.isContested(table);
    }
}
