package io.drainer.spi.verify;

import java.util.Set;

/**
 * An expression or a query. Unlike servers print the same one in more ways than we can know, so two texts that are not the
 * same differ for certain only in what every server prints alike.
 *
 * @param terms such parts, as the columns and constants that it uses
 * @param outline the text with such parts blanked
 */
public record Formula(String text, Set<String> terms, String outline) {
    /** One that has no other way to be printed. */
    public static Formula exactly(String text) {
        return new Formula(text, Set.of(text), "");
    }

    public boolean surelyDiffersFrom(Formula other) {
        return !text.equals(other.text) && (!terms.equals(other.terms) || outline.equals(other.outline));
    }
}
