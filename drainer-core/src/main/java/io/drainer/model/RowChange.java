package io.drainer.model;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** What happened to one row. */
public sealed interface RowChange {
    /** The row as it was. An insert has none. */
    default @Nullable Row before() {
        return null;
    }

    /** The row as it is now. A delete has none. */
    default @Nullable Row after() {
        return null;
    }

    /** The row as it was, or for an insert as it is now. */
    default Row firstImage() {
        return requireNonNull(before() != null ? before() : after());
    }

    record Insert(Row after) implements RowChange {}

    /** A column that is absent from {@code after} keeps its value. */
    record Update(Row before, Row after) implements RowChange {}

    record Delete(Row before) implements RowChange {}
}
