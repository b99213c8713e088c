package io.drainer.mysql.server.catalog;

import java.util.List;

/** A B-tree on whole columns, unique or not. */
public record SortedIndex(String name, boolean unique, List<String> columns) {
    public boolean isPrimary() {
        return name.equals("PRIMARY");
    }
}
