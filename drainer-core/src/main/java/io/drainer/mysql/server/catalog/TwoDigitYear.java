package io.drainer.mysql.server.catalog;

import io.drainer.model.table.ColumnDefinition;

/** MariaDB's YEAR(2) is selected as two digits, although it is stored and logged with its century. */
public final class TwoDigitYear {
    private TwoDigitYear() {}

    public static boolean is(ColumnDefinition column) {
        return column.declaration().equals("year(2)");
    }

    /** The expression for all four digits of such a column. */
    public static String withCentury(String reference) {
        return "IF(%1$s IS NULL, NULL, IFNULL(YEAR(%1$s), 0))".formatted(reference);
    }
}
