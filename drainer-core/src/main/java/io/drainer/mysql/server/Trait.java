package io.drainer.mysql.server;

import static com.google.common.collect.Sets.toImmutableEnumSet;
import static io.drainer.mysql.server.Family.MARIADB;
import static io.drainer.mysql.server.Family.MYSQL;
import static io.drainer.mysql.server.Family.TIDB;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.Arrays;

/** What some {@linkplain Flavour flavours} of server have or do, and others do not. Each names the releases that have it. */
public enum Trait {
    /** Triggers, routines and events. */
    STORED_PROGRAMS(MYSQL.all(), MARIADB.all()),
    /** It honours ENGINE and the other clauses about storage, so it can have tables that do not roll back. */
    STORAGE_ENGINES(MYSQL.all(), MARIADB.all()),
    /** It can write a binlog that another node may read. */
    BINLOG(MYSQL.all(), MARIADB.all()),
    /** SET PERSIST. */
    PERSISTED_VARIABLES(MYSQL.from(8_00_00)),
    /** {@code max_user_connections} has an effect. */
    CONNECTION_LIMITS(MYSQL.all(), MARIADB.all()),
    /** Foreign keys are named and indexed as InnoDB does it: names are unique in a database, and an implicit index gives way to a later one. */
    INNODB_FOREIGN_KEYS(MYSQL.all(), MARIADB.all()),
    /** It prints the members of an ENUM or SET with a question mark for what utf8mb3 lacks. */
    HIDDEN_MEMBERS(MYSQL.all(), MARIADB.all()),
    /** A JSON document keeps the SQL type of each scalar, such as DECIMAL or DATE. */
    JSON_INNER_TYPES(MYSQL.all()),
    /** Its SQL is MySQL's own, with every statement and printed form, where another server imitates the common ones. */
    MYSQL_PARSER(MYSQL.all(), MARIADB.all()),

    /** {@code VALUES ROW(...)}. */
    ROW_CONSTRUCTORS(MYSQL.from(8_00_19)),
    /** CREATE TABLE ... SELECT is one atomic statement if the table is InnoDB. */
    ATOMIC_CREATE_SELECT(MYSQL.from(8_00_21)),
    /** A REFERENCES clause on a column makes a foreign key, where other servers read it and ignore it. */
    INLINE_REFERENCES(MYSQL.from(9_00_00), MARIADB.all()),
    /** Its optimizer follows MySQL's hints on joins and indexes, and plans a statement on many keys as MySQL's does. */
    MYSQL_OPTIMIZER(MYSQL.all(), MARIADB.all()),
    /** It has all of MySQL's SQL modes and session variables that change what an expression gives. */
    EXPRESSION_SETTINGS(MYSQL.all(), MARIADB.all()),
    /** It converts text between character sets, where another server keeps the bytes of latin1 as they were sent. */
    CONVERTS_LATIN1(MYSQL.all(), MARIADB.all()),
    /** It has MySQL's collations, and takes their numbers in place of their names. */
    COLLATION_NUMBERS(MYSQL.all(), MARIADB.all()),
    /** One ALTER TABLE may make changes that build on each other, such as a new column and an index on it. */
    COMPOUND_ALTER(MYSQL.all(), MARIADB.all()),
    /** It plans each statement of a packet only after the one before it has run. */
    PLANS_IN_TURN(MYSQL.all(), MARIADB.all()),
    /** A look-up by key is as fast with {@code <=>} as with {@code =}. */
    NULL_SAFE_LOOKUPS(MYSQL.all(), MARIADB.all()),
    /** POINT and the other spatial types, with their functions. */
    SPATIAL_TYPES(MYSQL.all(), MARIADB.all()),
    /** A session or a transaction can be made read-only. */
    READ_ONLY_TRANSACTIONS(MYSQL.all(), MARIADB.all()),
    /** Of several grants whose patterns match a database, it heeds the most specific, where another server heeds any one. */
    SPECIFIC_GRANTS(MYSQL.all(), MARIADB.all()),
    /** SAVEPOINT works whatever the server's settings are. */
    SAVEPOINTS(MYSQL.all(), MARIADB.all()),
    /** {@code information_schema} names the database of a foreign key's parent, and no column for an expression in an index. */
    MYSQL_CATALOG(MYSQL.all(), MARIADB.all()),
    /** It tells all numbers apart in a SET and in JSON. */
    EXACT_NUMBERS(MYSQL.all(), MARIADB.all()),
    /** IS_USED_LOCK gives the holder's connection id, so that the holder can be killed. */
    NAMES_LOCK_HOLDERS(MYSQL.all(), MARIADB.all()),
    /** DDL is a job of a cluster, which outlives the connection that started it. */
    DDL_JOBS(TIDB.all()),
    /** A transaction has a timestamp, as of which the data can be read again later. */
    TIMESTAMP_READS(TIDB.all()),
    /** Several servers may answer at one address, and each lists only its own connections in {@code processlist}. */
    CLUSTER(TIDB.all()),
    /** {@code information_schema} tells letter case apart in names, although the server ignores it. */
    CASE_SENSITIVE_CATALOG(TIDB.all()),

    // Its binlog.
    /** It has a {@code server_uuid}, and under {@code gtid_mode} numbers its transactions by that. */
    GTID_SETS(MYSQL.all()),
    /** It numbers every transaction as domain-server-sequence, and its binlog has MariaDB's events and settings. */
    DOMAIN_GTIDS(MARIADB.all()),
    /** A transaction's first event says how long it is, and when it first committed. */
    TRANSACTION_LENGTHS(MYSQL.from(8_00_02)),
    /** Every table map says which columns are unsigned, and which character sets they have. */
    ALWAYS_LOGS_SIGNS(MYSQL.from(8_00_01)),
    /** It has {@code binlog_row_metadata}. */
    ROW_METADATA(MYSQL.from(8_00_01), MARIADB.all()),
    /** DDL on InnoDB tables is done whole or not at all, and is logged with an XID that says so. */
    ATOMIC_DDL(MYSQL.from(8_00_00)),
    /** A session may set {@code explicit_defaults_for_timestamp}, which is logged among the options of each statement. */
    LOGS_TIMESTAMP_DEFAULTS(MARIADB.from(10_06_09)),
    /** A RENAME of several tables is whole or undone after a crash. */
    CRASH_SAFE_RENAME(MYSQL.from(8_00_00), MARIADB.all(), TIDB.all()),
    /** It writes a binlog unless it is told not to. */
    BINLOG_BY_DEFAULT(MYSQL.from(8_00_03)),
    /** It tells the place in the binlog at which a consistent snapshot was taken. */
    SNAPSHOT_POSITIONS(MARIADB.all()),
    /** LOCK TABLES waits for a prepared XA transaction whose connection has closed. */
    LOCKS_AWAIT_XA(MYSQL.from(8_00_13)),
    /** A row binlog says nothing of temporary tables, not even that one is dropped. */
    UNLOGGED_TEMPORARY_TABLES(MYSQL.from(8_00_04), MARIADB.all()),

    // Queries and sessions.
    /** JSON is a type of its own, and not a name for text with a check. */
    JSON_TYPE(MYSQL.all(), TIDB.all()),
    /** The function of that name. */
    JSON_TABLE(MYSQL.from(8_00_04), MARIADB.all()),
    /** Of two members of a JSON object with one key its parser keeps the last, where MySQL 5.7 keeps the first. */
    LAST_JSON_KEY_WINS(MYSQL.from(8_00_03), TIDB.all()),
    /** The function of that name, which compares two texts as documents. */
    JSON_EQUALS(MARIADB.from(10_07_01)),
    /** A FLOAT or a DOUBLE keeps the sign of a zero. */
    NEGATIVE_ZERO(MYSQL.all()),
    /** It stores the present time for a NULL in a NOT NULL TIMESTAMP, and an ordinary account cannot change that. */
    NULL_TIMESTAMP_IS_NOW(MYSQL.before(8_00_00), MARIADB.all()),
    /** Common table expressions, recursive ones too, and window functions. */
    WITH_CLAUSES(MYSQL.from(8_00_02), MARIADB.all(), TIDB.all()),
    /** It takes the hints INDEX and NO_INDEX in a comment. */
    HINT_COMMENTS(MYSQL.from(8_00_20)),
    /** {@code VALUES (...), (...)} stands for a query, and a long IN list is turned into one. */
    TABLE_VALUES(MARIADB.all()),
    /** It has {@code block_encryption_mode}, with MySQL's modes. */
    CIPHER_MODES(MYSQL.all()),
    /** A session's time zone may be up to 14 hours ahead, and not only 13. */
    WIDE_ZONE_OFFSETS(MYSQL.from(8_00_19), TIDB.all()),
    /** Its {@code sql_mode} has MariaDB's bits, and it cuts off fractions of a second unless told to round. */
    MARIADB_MODES(MARIADB.all()),
    /** Its {@code sql_mode} has TIME_TRUNCATE_FRACTIONAL. */
    TRUNCATE_FRACTIONAL_MODE(MYSQL.from(8_00_01)),
    /** It has {@code default_collation_for_utf8mb4}. */
    UTF8MB4_DEFAULT_SETTING(MYSQL.from(8_00_11)),
    /** One collation may serve several character sets, under a number and a full name for each. */
    SHARED_COLLATIONS(MARIADB.from(10_10_01)),
    /** The collations with 0900 in their names. */
    UCA_900(MYSQL.from(8_00_00), MARIADB.from(11_04_05)),
    /** It has {@code character_set_collations}, which says what a bare character set means. */
    COLLATION_MAP(MARIADB.from(11_02_01)),
    /** Its {@code information_schema} shows a transactional dictionary, and not the files of each table. */
    DATA_DICTIONARY(MYSQL.from(8_00_00)),

    // Definitions.
    /** MariaDB's own DDL, such as CREATE OR REPLACE TABLE, and its own kinds of table, column and key. */
    MARIADB_GRAMMAR(MARIADB.all()),
    /** A CHECK has an effect, where MySQL 5.7 reads it and ignores it. */
    ENFORCED_CHECKS(MYSQL.from(8_00_16), MARIADB.all()),
    /** A CHECK may be NOT ENFORCED. */
    UNENFORCED_CHECKS(MYSQL.from(8_00_16), TIDB.all()),
    /** DESC in an index has an effect. */
    DESCENDING_INDEXES(MYSQL.from(8_00_01), MARIADB.from(10_08_01)),
    /** An index may be on an expression. */
    FUNCTIONAL_INDEXES(MYSQL.from(8_00_13), TIDB.all()),
    /** An index may be INVISIBLE, which MariaDB calls IGNORED. */
    INVISIBLE_INDEXES(MYSQL.from(8_00_00), TIDB.all()),
    /** A column may be left out of {@code SELECT *}. */
    INVISIBLE_COLUMNS(MYSQL.from(8_00_23), MARIADB.all()),
    /** A column's default may be an expression. */
    EXPRESSION_DEFAULTS(MYSQL.from(8_00_13), MARIADB.all(), TIDB.all()),
    /** A spatial column may be bound to an SRID, and the server knows the order of its axes. */
    COLUMN_SRIDS(MYSQL.from(8_00_03)),
    /** ALTER TABLE ... RENAME COLUMN. */
    RENAME_COLUMN(MYSQL.from(8_00_00), MARIADB.all(), TIDB.all()),
    /** Only InnoDB tables can be partitioned. */
    NATIVE_PARTITIONS_ONLY(MYSQL.from(8_00_00)),
    /** It refuses AUTO_INCREMENT on a FLOAT or a DOUBLE, and a column prefix in a partitioning key. */
    STANDARD_KEYS(MYSQL.from(8_04_00)),

    // Accounts and replicas.
    /** SUPER is split into privileges such as SYSTEM_VARIABLES_ADMIN, and roles are activated as in MySQL 8. */
    DYNAMIC_PRIVILEGES(MYSQL.from(8_00_00), TIDB.all()),
    /** Its privileges have MariaDB's names, such as BINLOG MONITOR and SET USER. */
    MARIADB_PRIVILEGES(MARIADB.all()),
    /** The privilege of that name shows the bodies of routines. */
    SHOW_ROUTINE(MYSQL.from(8_00_20)),
    /** Every build of it speaks TLS 1.2, the oldest that Java takes. */
    TLS_1_2(MYSQL.from(5_07_28), MARIADB.all(), TIDB.all()),
    /** Without a certificate it makes one at each start, which no CA has signed. */
    OWN_CERTIFICATE(MARIADB.from(11_04_00)),
    /** The privilege of that name, on a database, shows the bodies of its routines. */
    SHOW_CREATE_ROUTINE(MARIADB.from(11_03_01)),
    /** SUPER does not let an account write under {@code read_only}. */
    READ_ONLY_BINDS_SUPER(MARIADB.from(10_11_00)),
    /** It takes REPLICA for SLAVE in statements, and prints Source for Master. */
    REPLICA_WORDS(MYSQL.from(8_00_22));

    private final ImmutableList<Family.Releases> holders;

    Trait(Family.Releases... holders) {
        this.holders = ImmutableList.copyOf(holders);
    }

    static ImmutableSet<Trait> of(Family family, int release) {
        return Arrays.stream(values())
                .filter(trait -> trait.holders.stream().anyMatch(releases -> releases.include(family, release)))
                .collect(toImmutableEnumSet());
    }
}
