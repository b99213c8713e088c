package io.drainer.app.toml;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reports the keys that no reader asked for, each with the known key that was probably meant. */
final class UnknownKeys {

    private final List<Section> tables;

    /** For each known key, the tables that have it. */
    private final Map<String, Set<String>> homes = new LinkedHashMap<>();

    UnknownKeys(List<Section> tables) {
        this.tables = tables;
        for (Section table : tables) {
            for (String key : table.knownKeys()) {
                homes.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(place(table));
            }
        }
    }

    void report() {
        for (Section table : tables) {
            for (String key : table.keys()) {
                if (!table.knownKeys().contains(key)) {
                    String shown = Ascii.truncate(key, 80, "...");
                    table.problem(shown, "is not a known key here", remedy(table, shown));
                }
            }
        }
    }

    private String remedy(Section table, String key) {
        if (homes.containsKey(key)) {
            return "move it " + homesOf(key);
        }
        return Typos.meant(key, table.knownKeys())
                .map(meant -> "write " + meant + ", if that is what you meant")
                .or(() -> Typos.meant(key, homes.keySet())
                        .map(meant -> "write %s %s, if that is what you meant".formatted(meant, homesOf(meant))))
                .orElse("remove it; docs/configuration.md lists the keys");
    }

    private String homesOf(String key) {
        return String.join(" or ", Iterables.limit(homes.getOrDefault(key, Set.of()), 3));
    }

    private static String place(Section table) {
        String name = table.path().replaceAll("\\[[0-9]+]", "");
        if (name.isEmpty()) {
            return "above the first [table] line";
        }
        return (table.path().endsWith("]") ? "under [[%s]]" : "under [%s]").formatted(name);
    }
}
