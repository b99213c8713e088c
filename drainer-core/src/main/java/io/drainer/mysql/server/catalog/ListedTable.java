package io.drainer.mysql.server.catalog;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.Engine;

/**
 * A table or view as the server lists it.
 *
 * @param engine empty for a view
 * @param rows an estimate, or 0 if none was asked for
 */
public record ListedTable(TableName name, boolean isView, String engine, long rows) {
    public Engine storage() {
        return Engine.named(engine);
    }
}
