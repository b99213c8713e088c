package io.drainer.model.table;

import java.util.List;

/**
 * A primary key or a unique index.
 *
 * @param columns places in the table's column list
 * @param prefixed whether a column is indexed by a prefix only
 * @param functional whether a part is an expression, which {@code columns} leaves out
 */
public record UniqueKey(String name, List<Integer> columns, boolean prefixed, boolean functional) {
    public UniqueKey {
        columns = List.copyOf(columns);
    }
}
