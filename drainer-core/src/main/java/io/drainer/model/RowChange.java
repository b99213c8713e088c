package io.drainer.model;

/** What happened to one row. */
public sealed interface RowChange {
    record Insert(Row after) implements RowChange {}

    /** A column that is absent from {@code after} keeps its value. */
    record Update(Row before, Row after) implements RowChange {}

    record Delete(Row before) implements RowChange {}
}
