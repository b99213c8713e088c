package io.drainer.filter;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;

/** The {@link FilterSettings}, compiled. */
record Rules(NameRules names, Routes routes, EventRules events, Shadows shadows, boolean syncDdl) {
    static Rules of(FilterSettings settings) {
        Shadows shadows = new Shadows(settings);
        return new Rules(
                new NameRules(settings, shadows),
                new Routes(settings, shadows),
                new EventRules(settings, shadows),
                shadows,
                settings.syncDdl());
    }

    Cascades cascades() {
        return new Cascades(names, events);
    }

    /** Whether the downstream lacks rows of the one table that it would need once they are the other's. */
    boolean lacksRows(TableName from, TableName to) {
        // A history is meant to differ, under any name.
        return !names.includes(from)
                || (!events.keepsHistory(from)
                        && !events.ignored(to).containsAll(Sets.intersection(events.ignored(from), Event.ROWS)));
    }

    /** See {@link Placement#namesakes}. */
    boolean isNamesake(TableName table) {
        return names.includes(table) && routes.route(table).equals(table) && routes.isContested(table);
    }
}
