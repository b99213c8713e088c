package io.drainer.tidb.schema;

import com.google.common.primitives.ImmutableIntArray;
import java.util.stream.Stream;

/** What a DDL job does to the schema. TiDB numbers some seventy types of job, which fall into these kinds. */
enum JobKind {
    CREATE_DATABASE(1),
    /** Also brings a dropped one back. */
    ALTER_DATABASE(26, 63),
    DROP_DATABASE(2),
    /** Creates, recovers or alters a table, view or sequence, which keeps its id. Every type that is not listed. */
    DEFINE_TABLE,
    /** Writes two binlogs: one when rows stop holding the column, and one at the end. */
    DROP_COLUMN(6, 38),
    CREATE_TABLES(60),
    DROP_TABLE(4),
    DROP_VIEW(24),
    DROP_SEQUENCE(36),
    TRUNCATE_TABLE(11),
    RENAME_TABLE(14),
    RENAME_TABLES(47),
    EXCHANGE_PARTITION(42),
    /** Adds or removes partitioning: the table keeps its rows under a new id. */
    REPARTITION(71, 72),
    FLASHBACK_CLUSTER(62),
    /** Locks, placement, attributes, caches and resource groups, which mean nothing outside the cluster. */
    LOCAL(27, 28, 31, 49, 50, 51, 52, 53, 54, 55, 56, 57, 59, 68, 69, 70);

    private final ImmutableIntArray types;

    JobKind(int... types) {
        this.types = ImmutableIntArray.copyOf(types);
    }

    static JobKind of(int type) {
        return Stream.of(values())
                .filter(kind -> kind.types.contains(type))
                .findAny()
                .orElse(DEFINE_TABLE);
    }
}
