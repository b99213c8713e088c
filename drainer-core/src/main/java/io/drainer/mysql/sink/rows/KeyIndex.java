package io.drainer.mysql.sink.rows;

import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes a statement on many rows find them through the index of the key that identifies them. Statistics lag behind a
 * table that has just been filled. Taking it for tiny, the server would scan it for every statement.
 *
 * <p>A person may rename, hide or drop the index under a running node. The statement then fails, and its batch is tried
 * again on a new connection, which reads the definition anew. Rows that are sent one by one get no second try, so their
 * statements must name no index. They need none: the server's statistics do not decide how it finds one whole key.
 *
 * @param force to follow the table's name; empty if there is no index that can be named
 * @param where the start of a WHERE that goes with {@code force}, which the condition on the key completes
 * @param delete a DELETE up to its condition on the key; empty if only a join keeps the server from a scan
 * @param needsJoin whether even one row is best found by a join. MySQL 8.4 scans the table for any other UPDATE or DELETE
 *     that compares a CHAR or a VARCHAR with a value longer than the index's prefix.
 */
record KeyIndex(String force, String where, Optional<String> delete, boolean needsJoin) {
    private static final String WHERE = " WHERE ";

    static KeyIndex of(String quotedTable, TableDefinition table, @Nullable UniqueKey key, RowDialect dialect) {
        if (key == null || !key.visible() || !dialect.has(Trait.MYSQL_OPTIMIZER)) {
            return new KeyIndex("", WHERE, Optional.of("DELETE FROM " + quotedTable + WHERE), false);
        }
        String name = SqlText.quote(key.name());
        String force = " FORCE INDEX(" + name + ")";
        // The server may still read a forced index from end to end, if that holds all the columns that are mentioned.
        Optional<String> uncovered =
                columnOutside(key, table).map(column -> WHERE + "(" + column + " IS NULL OR TRUE) AND ");
        if (key.prefixed() && key.columns().stream().map(table.columns()::get).anyMatch(KeyIndex::isShortText)) {
            return new KeyIndex(force, uncovered.orElse(WHERE), Optional.empty(), true);
        }
        // Only the syntax for several tables takes FORCE INDEX in a DELETE.
        Optional<String> delete = takesHint(dialect, name)
                ? Optional.of("DELETE /*+ INDEX(t " + name + ") */ FROM " + quotedTable + " t" + WHERE)
                : uncovered.map(where -> "DELETE " + quotedTable + " FROM " + quotedTable + force + where);
        return new KeyIndex(force, uncovered.orElse(WHERE), delete, false);
    }

    private static boolean isShortText(ColumnDefinition column) {
        return column.collation() != null && column.type() != ColumnType.BLOB;
    }

    /** Whether these names can stand in a hint. Quotes do not keep a name from ending the comment. */
    static boolean takesHint(RowDialect dialect, String names) {
        return dialect.has(Trait.HINT_COMMENTS) && !names.contains("*/");
    }

    /** Without a primary key, any unique key may be the clustered one, whose columns are in every index. */
    private static Optional<String> columnOutside(UniqueKey key, TableDefinition table) {
        List<UniqueKey> held = key.isPrimary() ? List.of(key) : table.uniqueKeys();
        for (int place = 0; place < table.columns().size(); place++) {
            int column = place;
            if (!table.columns().get(place).virtual()
                    && held.stream().noneMatch(each -> each.columns().contains(column))) {
                return Optional.of(SqlText.quote(table.columns().get(place).name()));
            }
        }
        return Optional.empty();
    }

    boolean isForced() {
        return !force.isEmpty();
    }
}
