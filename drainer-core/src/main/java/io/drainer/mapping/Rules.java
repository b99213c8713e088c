package io.drainer.mapping;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.Dialect;
import io.drainer.state.Placement;
import java.util.Set;

/** The {@link FilterSettings}, compiled. */
record Rules(NameRules names, Routes routes, EventRules events, Shadows shadows, boolean syncDdl, Dialect dialect) {
    static Rules of(FilterSettings settings, Dialect dialect) {
        Shadows shadows = new Shadows(settings);
        return new Rules(
                new NameRules(settings, shadows),
                new Routes(settings, shadows),
                new EventRules(settings, shadows, dialect),
                shadows,
                settings.syncDdl(),
                dialect);
    }

    Cascades cascades() {
        return new Cascades(names, events);
    }

    /** Whether the downstream lacks rows of the one table that it would need once they are the other's. */
    boolean lacksRows(TableName from, TableName to) {
        // A history may go on under any name, with the rows that the upstream has deleted.
        return !names.includes(from)
                || !events.ignored(to)
                        .containsAll(Sets.intersection(
                                events.ignored(from), Set.of(FilterEvent.INSERT, FilterEvent.UPDATE)));
    }

    /** See {@link Placement#namesakes}. */
    boolean isNamesake(TableName table) {
        return names.includes(table) && routes.route(table).equals(table) && routes.isContested(table);
    }
}
