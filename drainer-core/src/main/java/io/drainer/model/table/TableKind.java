package io.drainer.model.table;

/** What a name among a database's tables stands for. */
public enum TableKind {
    BASE("a plain table"),
    VIEW("a view"),
    /** MariaDB keeps one as a table of one row. It logs each change as an insert, which takes that row's place. */
    SEQUENCE("a sequence"),
    /** MariaDB keeps the earlier versions of its rows, and logs them too, with columns that the catalog may not show. */
    SYSTEM_VERSIONED("a system-versioned table");

    /** As messages name it. */
    public final String words;

    TableKind(String words) {
        this.words = words;
    }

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
