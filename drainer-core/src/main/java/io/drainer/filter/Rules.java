package io.drainer.filter;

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

    /** See {@link Placement#namesakes}. */
    boolean isNamesake(TableName table) {
        return names.includes(table) && routes.route(table).equals(table) && routes.isContested(table);
    }
}
