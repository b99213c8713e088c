package io.drainer.spi;

import java.util.List;

/**
 * A chunk of a table: the keys after one and up to another, in the key's own order. A bound has a literal for each column
 * of the key, which only the product makes or reads, and an empty one is no bound. Ranges that meet cover every
 * row once, even if a literal is not exact.
 */
public record KeyRange(List<String> after, List<String> through) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    public boolean isLast() {
        return through.isEmpty();
    }

    /** All keys that follow this range, which is not the last. */
    public KeyRange rest() {
        return new KeyRange(through, List.of());
    }
}
