package io.drainer.tidb.schema;

/** What a DDL job does to the schema. TiDB numbers some seventy types of job, which fall into these kinds. */
enum JobKind {
    CREATE_DATABASE,
    /** Also brings a dropped one back. */
    ALTER_DATABASE,
    DROP_DATABASE,
    /** Creates, recovers or alters a table, view or sequence, which keeps its id. */
    DEFINE_TABLE,
    /** Writes two binlogs: one when rows stop holding the column, and one at the end. */
    DROP_COLUMN,
    CREATE_TABLES,
    DROP_TABLE,
    DROP_VIEW,
    DROP_SEQUENCE,
    TRUNCATE_TABLE,
    RENAME_TABLE,
    RENAME_TABLES,
    EXCHANGE_PARTITION,
    /** Adds or removes partitioning: the table keeps its rows under a new id. */
    REPARTITION,
    FLASHBACK_CLUSTER,
    /** Locks, placement, attributes, caches and resource groups, which mean nothing outside the cluster. */
    LOCAL;

    static JobKind of(int type) {
        return switch (type) {
            case 1 -> CREATE_DATABASE;
            case 26, 63 -> ALTER_DATABASE;
            case 2 -> DROP_DATABASE;
            case 6, 38 -> DROP_COLUMN;
            case 60 -> CREATE_TABLES;
            case 4 -> DROP_TABLE;
            case 24 -> DROP_VIEW;
            case 36 -> DROP_SEQUENCE;
            case 11 -> TRUNCATE_TABLE;
            case 14 -> RENAME_TABLE;
            case 47 -> RENAME_TABLES;
            case 42 -> EXCHANGE_PARTITION;
            case 71, 72 -> REPARTITION;
            case 62 -> FLASHBACK_CLUSTER;
            case 27, 28, 31, 49, 50, 51, 52, 53, 54, 55, 56, 57, 59, 68, 69, 70 -> LOCAL;
            default -> DEFINE_TABLE;
        };
    }
}
