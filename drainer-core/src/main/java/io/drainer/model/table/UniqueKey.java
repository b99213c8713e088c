package io.drainer.model.table;

import java.util.List;

/**
 * A primary key or a unique index.
 *
 * @param columns places in the table's column list
 * @param prefixed whether a column is indexed by a prefix only
 * @param functional whether a part is an expression, which {@code columns} leaves out
 * @param hashed whether it is one of MariaDB's long unique keys, which indexes a hidden hash of its columns. No query can
 *     find or order rows by it.
 * @param visible false if it is INVISIBLE, which MariaDB calls IGNORED. It is then enforced, but no query can use or name it.
 */
public record UniqueKey(
        String name, List<Integer> columns, boolean prefixed, boolean functional, boolean hashed, boolean visible) {
    public UniqueKey(String name, List<Integer> columns, boolean prefixed, boolean functional) {
        this(name, columns, prefixed, functional, false, true);
    }

    public UniqueKey {
        columns = List.copyOf(columns);
    }

    public boolean isPrimary() {
        return name.equals("PRIMARY");
    }
}
