package io.drainer.model.table;

import java.util.Locale;

/** The storage engines, as far as they differ in what becomes of a row that is written. */
public enum Engine {
    /** InnoDB, and the others that can roll back. */
    TRANSACTIONAL,
    /** MyISAM, Aria, and any engine that we do not know. */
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

    /** By any name that a statement or information_schema may give. */
    public static Engine named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "innodb", "rocksdb", "tokudb", "ndbcluster" -> TRANSACTIONAL;
            case "memory", "heap" -> MEMORY;
            case "csv" -> CSV;
            case "archive" -> ARCHIVE;
            case "mrg_myisam", "merge" -> MERGE;
            case "federated" -> FEDERATED;
            case "blackhole" -> BLACKHOLE;
            default -> NON_TRANSACTIONAL;
        };
    }

    /** Whether the engine of this name comes with MySQL or MariaDB, and has neither transactions nor foreign keys. */
    public static boolean isPlain(String name) {
        Engine engine = named(name);
        return engine == NON_TRANSACTIONAL
                ? name.equalsIgnoreCase("MyISAM") || name.equalsIgnoreCase("Aria")
                : engine != TRANSACTIONAL;
    }

    /** Whether a table that is altered to this engine has its rows afterwards, and after a restart. */
    public boolean keepsRows() {
        return holdsRows() && this != MEMORY;
    }

    /** Whether its tables have rows of their own. */
    public boolean holdsRows() {
        return this != MERGE && this != FEDERATED && this != BLACKHOLE;
    }
}
