package io.drainer.model.table;

import java.util.Locale;

/** The storage engines, as far as they differ in what becomes of a row that is written. */
public enum Engine {
    /** InnoDB, and the others that can roll back. */
    TRANSACTIONAL,
    /** MyISAM, and any engine that we do not know. */
    NON_TRANSACTIONAL,
    /** Loses its rows when the server stops. */
    MEMORY,
    /** Keeps values as text, so a TIMESTAMP as the writer's zone prints it. */
    CSV,
    /** Takes only inserts, and those in the order of their AUTO_INCREMENT numbers. */
    ARCHIVE,
    /** Shows the rows of MyISAM tables. Its keys are unique within each of them, not across them. */
    MERGE,
    /** Shows the rows of a table on another server, and writes through to it. */
    FEDERATED,
    /** Logs inserts and keeps nothing. */
    BLACKHOLE;

    /** By the name that information_schema gives. */
    public static Engine named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "innodb", "rocksdb", "tokudb", "ndbcluster" -> TRANSACTIONAL;
            case "memory" -> MEMORY;
            case "csv" -> CSV;
            case "archive" -> ARCHIVE;
            case "mrg_myisam" -> MERGE;
            case "federated" -> FEDERATED;
            case "blackhole" -> BLACKHOLE;
            default -> NON_TRANSACTIONAL;
        };
    }

    /** Whether its tables have rows of their own. */
    public boolean holdsRows() {
        return this != MERGE && this != FEDERATED && this != BLACKHOLE;
    }
}
