package io.drainer.model.table;

import io.drainer.checkpoint.TableName;

/**
 * A table or view as the server lists it.
 *
 * @param engine empty for a view
 * @param rows an estimate, or 0 if none was asked for
 */
public record ListedTable(TableName name, TableKind kind, String engine, long rows) {
    public ListedTable(TableName name, boolean isView, String engine, long rows) {
        this(name, isView ? TableKind.VIEW : TableKind.BASE, engine, rows);
    }

    public boolean isView() {
        return kind == TableKind.VIEW;
    }

    public Engine storage() {
        return Engine.named(engine);
    }

    /** Whether it has rows of its own, and does not merely show those of other tables. */
    public boolean holdsRows() {
        return !isView() && storage().holdsRows();
    }
}
