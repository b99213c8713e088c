package io.drainer.app.toml;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses which word a user meant to write. */
public final class Typos {
    private Typos() {}

    /** The nearest of the candidates that are a slip of the fingers away, or of which one holds the other, as "user" and "username". */
    public static Optional<String> meant(String written, Collection<String> candidates) {
        String typed = fold(written);
        return candidates.stream()
                .filter(candidate -> areAlike(typed, fold(candidate)))
                .min(Comparator.comparingInt(candidate -> edits(typed, fold(candidate))));
    }

    /** A very short word is two edits away from any other, and part of many. */
    private static boolean areAlike(String first, String second) {
        int length = Math.min(first.length(), second.length());
        return edits(first, second) <= Math.min(2, length / 2)
                || (length >= 4 && (first.contains(second) || second.contains(first)));
    }

    private static int edits(String first, String second) {
        return LevenshteinDistance.getDefaultInstance().apply(first, second);
    }

    private static String fold(String word) {
        return Ascii.toLowerCase(word).replace("-", "").replace("_", "");
    }
}
