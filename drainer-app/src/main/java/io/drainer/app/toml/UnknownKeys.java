package io.drainer.app.toml;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Reports the keys that no reader asked for, each with the known key that was probably meant. */
final class UnknownKeys {
    private static final LevenshteinDistance DISTANCE = new LevenshteinDistance(2);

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
                    table.problem(Ascii.truncate(key, 80, "..."), "is not a known key here", remedy(table, key));
                }
            }
        }
    }

    private String remedy(Section table, String key) {
        if (homes.containsKey(key)) {
            return "move it " + homesOf(key);
        }
        return nearest(key, table.knownKeys())
                .map(meant -> "write " + meant + ", if that is what you meant")
                .or(() -> nearest(key, homes.keySet())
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

    /** The candidate that is a slip of the fingers away, or else one that starts alike, as "user" and "username". */
    private static Optional<String> nearest(String key, Set<String> candidates) {
        String typed = fold(key);
        return candidates.stream()
                .filter(candidate -> distance(typed, candidate) >= 0)
                .min(Comparator.comparingInt(candidate -> distance(typed, candidate)))
                .or(() -> candidates.stream()
                        .filter(candidate -> startAlike(typed, fold(candidate)))
                        .findFirst());
    }

    /** Negative if the two are too far apart. Two edits turn any very short word into any other. */
    private static int distance(String typed, String candidate) {
        int edits = DISTANCE.apply(typed, fold(candidate));
        return edits * 2 <= Math.min(typed.length(), candidate.length()) ? edits : -1;
    }

    private static boolean startAlike(String first, String second) {
        return Math.min(first.length(), second.length()) >= 4 && (first.startsWith(second) || second.startsWith(first));
    }

    private static String fold(String key) {
        return Ascii.toLowerCase(key).replace("-", "").replace("_", "");
    }
}
