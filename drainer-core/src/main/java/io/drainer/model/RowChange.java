package io.drainer.model;

/** What happened to one row. */
public sealed interface RowChange {
    /** The row as it was, or for an insert as it is now. */
    default Row firstImage() {
        if (this instanceof Insert insert) {
            return insert.after;
        }
        return this instanceof Update update ? update.before : ((Delete) this).before;
    }

    record Insert(Row after) implements RowChange {}

    /** A column that is absent from {@code after} keeps its value. */
    record Update(Row before, Row after) implements RowChange {}

    record Delete(Row before) implements RowChange {}
}
