package io.drainer.state;

import static io.drainer.state.Fields.parseName;
import static io.drainer.state.Fields.printName;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which upstream table each downstream table came from, as far as the present rules do not tell. A checkpoint holds it.
 *
 * @param rules the rules that the tables were filled under, packed; null if not known
 * @param namesakes tables that are replicated under their own name, although a route could lead another table into it
 * @param renamedOut tables that were renamed out of the filter: each one's present upstream name, with its downstream name,
 *     the oldest first
 */
public record Placement(@Nullable String rules, Set<TableName> namesakes, Map<TableName, TableName> renamedOut) {
    public static final Placement UNKNOWN = new Placement(null, Set.of(), Map.of());

    private static final String RULES = "rules";
    private static final String NAMESAKE = "namesake ";
    private static final String LEFTOVER = "leftover ";

    public Placement {
        namesakes = ImmutableSortedSet.copyOf(namesakes);
        renamedOut = ImmutableMap.copyOf(renamedOut);
    }

    /** Once these renamed tables have been dropped downstream. */
    public Placement without(Collection<TableName> downstreamNames) {
        return new Placement(rules, namesakes, Maps.filterValues(renamedOut, name -> !downstreamNames.contains(name)));
    }

    /** The stored form. It is empty for {@link #UNKNOWN}. */
    public Map<String, String> toFields() {
        Map<String, String> fields = new HashMap<>();
        if (rules != null) {
            fields.put(RULES, rules);
        }
        namesakes.forEach(name -> fields.put(NAMESAKE + printName(name), ""));
        renamedOut.forEach((upstream, downstream) ->
                fields.put("%s%06d %s".formatted(LEFTOVER, fields.size(), printName(upstream)), printName(downstream)));
        return fields;
    }

    /** Throws an {@link IllegalArgumentException} if the fields are damaged. */
    public static Placement of(Map<String, String> fields) {
        Set<TableName> namesakes = new HashSet<>();
        Map<TableName, TableName> renamedOut = new LinkedHashMap<>();
        new TreeMap<>(fields).forEach((key, value) -> {
            if (key.startsWith(NAMESAKE)) {
                namesakes.add(parseName(key.substring(NAMESAKE.length())));
            } else if (key.startsWith(LEFTOVER)) {
                renamedOut.put(parseName(key.substring(key.indexOf(' ', LEFTOVER.length()) + 1)), parseName(value));
            }
        });
        return new Placement(fields.get(RULES), namesakes, renamedOut);
    }
}
