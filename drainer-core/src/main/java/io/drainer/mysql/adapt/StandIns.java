package io.drainer.mysql.adapt;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableListMultimap;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Which collation a downstream gets in place of one that it lacks. Names are full and in lower case.
 *
 * @param available whether the downstream has a collation
 * @param configured the user's {@code [syncer.collations]}
 */
public record StandIns(Predicate<String> available, Map<String, String> configured) {
    /** These compare every two texts alike. */
    private static final Map<String, String> EQUIVALENT =
            Map.of("utf8mb4_0900_bin", "utf8mb4_nopad_bin", "utf8mb4_nopad_bin", "utf8mb4_0900_bin");

    /**
     * Other editions of Unicode's collation, the nearest first. They differ in trailing spaces or in newer characters. None is
     * usual on a server that has the original, so a column that has one can be taken for a stand-in.
     */
    private static final ImmutableListMultimap<String, String> NEAREST = nearest();

    private static ImmutableListMultimap<String, String> nearest() {
        ImmutableListMultimap.Builder<String, String> nearest = ImmutableListMultimap.builder();
        for (String strength : List.of("ai_ci", "as_ci", "as_cs")) {
            nearest.put("utf8mb4_0900_" + strength, "utf8mb4_uca1400_nopad_" + strength);
            nearest.put("utf8mb4_uca1400_" + strength, "utf8mb4_0900_" + strength);
            nearest.put("utf8mb4_uca1400_nopad_" + strength, "utf8mb4_0900_" + strength);
        }
        nearest.putAll("utf8mb4_0900_ai_ci", "utf8mb4_unicode_520_nopad_ci", "utf8mb4_unicode_520_ci");
        for (String set : List.of("utf8mb4", "utf8mb3", "ucs2", "utf16", "utf32")) {
            nearest.put(set + "_uca1400_ai_ci", set + "_unicode_520_ci");
            nearest.putAll(set + "_uca1400_nopad_ai_ci", set + "_unicode_520_nopad_ci", set + "_unicode_520_ci");
        }
        return nearest.build();
    }

    /** What the downstream gets for a collation: itself if it has it. Empty if there is nothing near. */
    public Optional<String> of(String collation) {
        return settled(collation)
                .or(() -> NEAREST.get(collation).stream().filter(available).findFirst());
    }

    /** The same, if it is good for a key: it compares alike, or the user has chosen it. */
    Optional<String> settled(String collation) {
        return available.test(collation)
                ? Optional.of(collation)
                : Optional.ofNullable(configured.get(collation))
                        .or(() -> Optional.ofNullable(EQUIVALENT.get(collation)).filter(available));
    }

    /** The collation of such a server that a downstream column's may stand in for, unless the user has chosen it. */
    Optional<String> originalOf(String collation, Flavour upstream) {
        StandIns unconfigured = new StandIns(available, Map.of());
        List<String> originals = NEAREST.inverse().get(collation).stream()
                .filter(original -> upstream.has(original.contains("_0900_") ? Trait.UCA_900 : Trait.SHARED_COLLATIONS))
                .filter(original -> unconfigured.of(original).equals(Optional.of(collation)))
                .toList();
        return originals.stream().map(configured::get).anyMatch(collation::equals)
                ? Optional.empty()
                : originals.stream().findFirst();
    }

    /** A name as this class wants it. */
    public static String spelling(String collation) {
        return Ascii.toLowerCase(collation.strip()).replaceFirst("^utf8(?=_|$)", "utf8mb3");
    }

    /** MariaDB lets a statement leave the character set out of some names. */
    static boolean isShort(String collation) {
        return collation.startsWith("uca1400_");
    }

    /** A collation's name begins with its character set's. */
    public static String characterSetOf(String collation) {
        return collation.replaceFirst("_.*", "");
    }
}
