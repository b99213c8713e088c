package io.drainer.mapping.rules;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.drainer.model.RowChange;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What {@code ignore-event} can name. */
public enum FilterEvent {
    INSERT,
    UPDATE,
    DELETE,
    CREATE_DATABASE,
    ALTER_DATABASE,
    DROP_DATABASE,
    CREATE_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    TRUNCATE_TABLE,
    RENAME_TABLE,
    CREATE_INDEX,
    DROP_INDEX,
    CREATE_VIEW,
    DROP_VIEW,
    ADD_TABLE_PARTITION,
    DROP_TABLE_PARTITION,
    TRUNCATE_TABLE_PARTITION,
    /** Routines, events and sequences, which only {@code all ddl} and {@code all} cover. */
    OTHER_DDL;

    public static final Set<FilterEvent> ROWS = Sets.immutableEnumSet(INSERT, UPDATE, DELETE);

    /** The ways in which an application removes old rows. */
    static final Set<FilterEvent> PURGES =
            Sets.immutableEnumSet(DELETE, DROP_TABLE_PARTITION, TRUNCATE_TABLE_PARTITION);

    public static final Set<FilterEvent> REMOVALS =
            Sets.immutableEnumSet(Sets.union(PURGES, Set.of(DROP_TABLE, TRUNCATE_TABLE)));

    private static final Map<String, Set<FilterEvent>> BY_NAME = byName();

    static Set<FilterEvent> named(List<String> names) {
        return names.stream().flatMap(name -> named(name).stream()).collect(Sets.toImmutableEnumSet());
    }

    private static Set<FilterEvent> named(String name) {
        Set<FilterEvent> events = BY_NAME.get(Ascii.toLowerCase(name.strip()).replace("schema", "database"));
        if (events == null) {
            throw new IllegalArgumentException("ignore-event: \"%s\" is not an event; use one of: %s"
                    .formatted(name, String.join(", ", BY_NAME.keySet())));
        }
        return events;
    }

    public static FilterEvent of(RowChange change) {
        if (change instanceof RowChange.Insert) {
            return INSERT;
        }
        return change instanceof RowChange.Update ? UPDATE : DELETE;
    }

    public String label() {
        return Ascii.toLowerCase(name()).replace('_', ' ');
    }

    private static Map<String, Set<FilterEvent>> byName() {
        ImmutableMap.Builder<String, Set<FilterEvent>> names = ImmutableMap.<String, Set<FilterEvent>>builder()
                .put("all", EnumSet.allOf(FilterEvent.class))
                .put("all dml", ROWS)
                .put("all ddl", Sets.complementOf(ROWS));
        EnumSet.complementOf(EnumSet.of(OTHER_DDL)).forEach(event -> names.put(event.label(), Set.of(event)));
        return names.buildOrThrow();
    }
}
