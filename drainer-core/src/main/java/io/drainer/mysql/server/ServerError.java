package io.drainer.mysql.server;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.drainer.model.error.DrainerException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The errors of MySQL, MariaDB and TiDB that we tell apart. No other class knows their numbers. From 4000 on, MySQL and
 * MariaDB give one number two meanings; of those here, the other meaning belongs to statements that we never send.
 */
public enum ServerError {
    // Outages: they pass without anyone changing our configuration or the data.
    DISK_FULL(Kind.PASSING, 1021),
    /** The server, or the account, has all the connections that it may have, or has reached an hourly limit. */
    LIMIT_REACHED(Kind.PASSING, 1040, 1203, 1226),
    SHUTTING_DOWN(Kind.PASSING, 1053),
    TABLE_FULL(Kind.PASSING, 1114),
    LOCK_WAIT_TIMEOUT(Kind.PASSING, 1205),
    DEADLOCK(Kind.PASSING, 1213),
    CONFLICTING_READ_LOCK(Kind.PASSING, 1223),
    /** Such as {@code read_only} or {@code skip-grant-tables}. */
    PREVENTED_BY_OPTION(Kind.PASSING, 1290),
    /** The statement or the session was killed, or was idle for too long. */
    INTERRUPTED(Kind.PASSING, 1317, 1927, 3169, 4031),
    /** The transaction, the server or the database is read-only. */
    READ_ONLY(Kind.PASSING, 1792, 1836, 3989),
    OFFLINE_MODE(Kind.PASSING, 3032),
    /** Group Replication has rolled back a commit, because its primary stepped down or the transaction is too large. */
    GROUP_REFUSED_COMMIT(Kind.PASSING, 3100),
    /** Group Replication has rolled back a commit that conflicts with another member's. */
    GROUP_CONFLICT(Kind.PASSING, 3101),
    /** Group Replication starts no transaction while its member stops, recovers, or hands over as primary. */
    GROUP_IN_TRANSITION(Kind.PASSING, 3781, 3782, 3783, 3796, 3797, 3798, 3799, 4094),
    /** TiDB asks for the transaction again, after a write conflict or a change of the schema. */
    TIDB_RETRY(Kind.PASSING, 8005, 8022, 8027, 8028, 8245, 9007),
    /** PD or TiKV has timed out, is busy or is changing leaders; an old lock is unresolved; or a resource group is throttled. */
    TIDB_BUSY(Kind.PASSING, 8252, 9001, 9002, 9003, 9004, 9005, 9008, 9010, 9011),

    // The account is refused, or lacks a privilege.
    /** A wrong or expired password, a host that may not connect, a locked account, or a login without TLS. */
    LOGIN_DENIED(Kind.DENIED, 1045, 1130, 1820, 1862, 3118, 3159, 4150, 4151),
    /** The account logs in by the socket's user, or has no password that fits. */
    SOCKET_LOGIN(Kind.DENIED, 1698),
    DATABASE_DENIED(Kind.DENIED, 1044),
    TABLE_DENIED(Kind.DENIED, 1142),
    COLUMN_DENIED(Kind.DENIED, 1143),
    ROUTINE_DENIED(Kind.DENIED, 1370),
    KILL_DENIED(Kind.DENIED, 1095),
    GRANT_DENIED(Kind.DENIED, 1410),
    GLOBAL_PRIVILEGE_NEEDED(Kind.DENIED, 1227),

    // Something is not there, or not as it was.
    NO_SUCH_DATABASE(1049),
    NO_SUCH_TABLE(1146),
    /** A DROP has named a table or a view that is not there. To an ALTER, MySQL means something else by 4092. */
    UNKNOWN_IN_DROP(1051, 4092),
    NO_SUCH_COLUMN(1054),
    NO_SUCH_ROUTINE(1305, 1630),
    NO_SUCH_VARIABLE(1193),
    NO_SUCH_TYPE(4161),
    NO_SUCH_EVENT(1539),
    NO_SUCH_DEFINER(1449),
    /** The table that a new foreign key refers to. */
    NO_SUCH_PARENT(1824),
    /** TiDB answers SHOW GRANTS so under {@code skip-grant-table}. */
    NO_SUCH_GRANT(1141),
    NO_SUCH_CONNECTION(1094),
    NO_SUCH_CHARSET_OR_COLLATION(1115, 1273),
    NO_SUCH_TIME_ZONE(1298),
    /** A view where a table was expected, or the reverse. */
    WRONG_OBJECT_TYPE(1347),
    /** The table was rebuilt after the snapshot began. */
    TABLE_DEFINITION_CHANGED(1412),
    /** A member of a MERGE table is missing or differs from it. */
    BROKEN_MERGE_TABLE(1168),

    // A statement is refused.
    SYNTAX_ERROR(1064),
    NOT_SUPPORTED(1235),
    /** A variable does not take the value. */
    WRONG_SETTING(1231),
    /** MariaDB's answer to SAVEPOINT once a transaction has written an Aria table, among others. */
    ENGINE_LACKS(1178),
    DUPLICATE_KEY_NAME(1061),
    INDEXED_COLUMN_TOO_LONG(1709),
    ROW_TOO_LARGE(1118),
    UNSUPPORTED_TABLE_OPTION(1031, 1478),
    PRIMARY_KEY_REQUIRED(3750),
    /** Group Replication takes no write to a table without a primary key, or outside InnoDB. */
    UNFIT_FOR_GROUP(3098),
    /** The definition gets in the way of a generated invisible primary key. */
    GENERATED_KEY_CONFLICT(4108, 4109, 4110, 4111),
    /** EXCHANGE PARTITION finds that the two tables differ in an attribute. */
    EXCHANGE_MISMATCH(1731),
    /** A server with a binlog does not trust the function or its creator. */
    UNTRUSTED_FUNCTION(1418, 1419),

    // A row is refused, or a value is cut.
    DUPLICATE_KEY(1062),
    NULL_REFUSED(1048),
    NO_DEFAULT(1364),
    /** A value, or what an expression makes of it, is out of range, too long or of the wrong form. */
    BAD_VALUE(
            1264, 1265, 1292, 1366, 1406, 1411, 1441, 1582, 1690, 1916, 1917, 1918, 1977, 3140, 3141, 3156, 3751, 3752),
    /** The row belongs to no partition, or to another than the one that it is in. */
    WRONG_PARTITION(1526, 1863),
    CHECK_VIOLATED(3819, 4025),
    /** A warning: the value of an expression outgrew {@code max_allowed_packet}, and became NULL. */
    RESULT_TRUNCATED(1301),

    // The binlog.
    /** The answer to a dump. */
    CANNOT_READ_BINLOG(1236),
    /** The answer to SHOW BINLOG EVENTS, among others. */
    COMMAND_FAILED(1220),
    UNKNOWN_ERROR(1105),

    /** Any other error, and a failure that is no answer of a server. */
    OTHER;

    /** There is no such table, whether or not its database exists. */
    public static final Set<ServerError> MISSING_TABLE = Set.of(NO_SUCH_DATABASE, NO_SUCH_TABLE);

    /** A lock was not granted, so the statement did nothing. */
    public static final Set<ServerError> LOCKED = Set.of(LOCK_WAIT_TIMEOUT, DEADLOCK);

    /** What DDL does to a query under way, even if it leaves the definition as it was. */
    static final Set<ServerError> LOST_TO_DDL =
            Set.of(NO_SUCH_DATABASE, NO_SUCH_TABLE, NO_SUCH_COLUMN, TABLE_DEFINITION_CHANGED);

    /** A table or a routine is in use, or has changed or gone since it was listed. */
    static final Set<ServerError> CONTENDED = Set.of(
            NO_SUCH_DATABASE,
            NO_SUCH_TABLE,
            NO_SUCH_ROUTINE,
            NO_SUCH_EVENT,
            WRONG_OBJECT_TYPE,
            TABLE_DEFINITION_CHANGED,
            BROKEN_MERGE_TABLE,
            LOCK_WAIT_TIMEOUT,
            DEADLOCK);

    private static final ImmutableMap<Integer, ServerError> BY_NUMBER = Arrays.stream(values())
            .flatMap(error -> error.numbers.stream().map(number -> Map.entry(number, error)))
            .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));

    enum Kind {
        PASSING,
        DENIED,
        LASTING
    }

    final Kind kind;
    private final ImmutableSet<Integer> numbers;

    ServerError(Integer... numbers) {
        this(Kind.LASTING, numbers);
    }

    ServerError(Kind kind, Integer... numbers) {
        this.kind = kind;
        this.numbers = ImmutableSet.copyOf(numbers);
    }

    public static ServerError numbered(int number) {
        return BY_NUMBER.getOrDefault(number, OTHER);
    }

    /** The error behind an outage or a fault as a {@link Session} threw it. */
    public static ServerError of(Throwable failure) {
        return SqlFailure.of(failure).map(SqlFailure::error).orElse(OTHER);
    }

    /** Whether Percona XtraDB Cluster's strict mode has refused the statement. That error has no number of its own. */
    public static boolean isStrictModeRefusal(DrainerException failure) {
        return of(failure) == UNKNOWN_ERROR && failure.problem().contains("pxc_strict_mode");
    }

    /** The result of some work on a session, or nothing if the server answers it with this error. */
    public static <T> Optional<T> unless(ServerError expected, Supplier<T> work) {
        return unless(Set.of(expected), work);
    }

    public static <T> Optional<T> unless(Set<ServerError> expected, Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (RuntimeException e) {
            if (expected.contains(of(e))) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
