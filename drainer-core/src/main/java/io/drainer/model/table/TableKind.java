package io.drainer.model.table;

/** What a name among a database's tables stands for. */
public enum TableKind {
    BASE,
    VIEW,
    /** MariaDB keeps one as a table of one row. It logs each change as an insert, which takes that row's place. */
    SEQUENCE,
    /** MariaDB keeps the earlier versions of its rows, and logs them too, with columns that the catalog may not show. */
    SYSTEM_VERSIONED;

    /** By its {@code table_type} in information_schema. */
    public static TableKind named(String type) {
        return switch (type) {
            case "VIEW" -> VIEW;
            case "SEQUENCE" -> SEQUENCE;
            case "SYSTEM VERSIONED" -> SYSTEM_VERSIONED;
            default -> BASE;
        };
    }
}
