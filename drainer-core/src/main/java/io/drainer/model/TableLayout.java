package io.drainer.model;

import io.drainer.checkpoint.TableName;
import java.util.List;

/**
 * The table that rows belong to, and the meaning of each place in their images.
 *
 * @param keys the unique keys that the stream tells of, which need not be all
 */
public record TableLayout(TableName name, List<Column> columns, List<Key> keys) {
    /** A unique key, with the places of its columns. */
    public record Key(String name, List<Integer> columns) {
        public static final String PRIMARY = "PRIMARY";
    }

    public TableLayout(TableName name, List<Column> columns) {
        this(name, columns, List.of());
    }

    public TableLayout {
        columns = List.copyOf(columns);
        keys = List.copyOf(keys);
    }

    /** Whether some column is {@linkplain Column#bare bare}, so that the rows cannot be understood without a definition. */
    public boolean isBare() {
        return columns.stream().anyMatch(Column::bare);
    }

    /** Whether the stream tells the names of the columns. */
    public boolean isNamed() {
        return !columns.isEmpty() && columns.get(0).name() != null;
    }
}
