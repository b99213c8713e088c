package io.drainer.checkpoint.mysql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import io.drainer.checkpoint.StoreContext;
import io.drainer.checkpoint.StoreException;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Set;

/** Sorts SQL errors into those that pass and those that need a person. */
final class Failures {
    private static final int LOCK_TIMEOUT = 1205;
    private static final String INVALID_AUTHORIZATION = "28000";

    /** The statement lost to another and was rolled back: a deadlock, or a write conflict in a group or in TiDB. */
    private static final Set<Integer> COLLISIONS = Set.of(1213, 3101, 8002, 8005, 8022, 8028, 9007);

    private static final Set<Integer> OUTAGES = Set.of(
            1021, 1114, // disk or table full
            1040, 1203, 1226, // too many connections, or another limit of the account
            1053, 3032, // shutting down; offline mode
            1223, 1290, 1792, 1836, 3989, // read-only
            1317, 1927, 1969, 3024, 3169, 4031, // statement or session killed or timed out
            3100, 3781, 3782, 3783, 3796, 3797, 3798, 3799, 4094, // a group is changing its primary or members
            8027, 8252, // TiDB: schema out of date; throttled
            9001, 9002, 9003, 9004, 9005, 9008, 9010, 9011); // TiDB: PD or TiKV does not answer, or is busy

    private static final Set<Integer> LOGIN_REFUSED =
            Set.of(1045, 1130, 1698, 1820, 1862, 3118, 3159, 3955, 4150, 4151);
    private static final Set<Integer> PRIVILEGE_DENIED = Set.of(1044, 1142, 1143, 1227);

    private Failures() {}

    static boolean isLockTimeout(SQLException failure) {
        return failure.getErrorCode() == LOCK_TIMEOUT;
    }

    static boolean isPrivilegeDenied(SQLException failure) {
        return PRIVILEGE_DENIED.contains(failure.getErrorCode());
    }

    static boolean isCollision(SQLException failure) {
        return COLLISIONS.contains(failure.getErrorCode());
    }

    static StoreException translate(String location, SQLException failure) {
        // Refusals come first: the driver gives some of them the SQLSTATE of a link error.
        if (LOGIN_REFUSED.contains(failure.getErrorCode())) {
            return unusable(location, failure, "correct the user and password in the configuration, or the account");
        }
        if (isPrivilegeDenied(failure)) {
            return unusable(
                    location,
                    failure,
                    "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON " + Tables.SCHEMA + ".* to the account");
        }
        if (isTlsRefusal(failure)) {
            return unusable(
                    location, failure, "correct ssl-mode, ssl-ca, ssl-cert and ssl-key, or the server's certificate");
        }
        if (isOutage(failure)) {
            return new StoreException.Unavailable(
                    "the checkpoint store %s is unavailable: %s".formatted(location, describe(failure)), failure);
        }
        return unusable(location, failure, "remove the cause that the server names, and start again");
    }

    /** See {@link StoreContext.SqlServer#connect}. A login that the server itself refuses has an error code. */
    private static boolean isTlsRefusal(SQLException failure) {
        return INVALID_AUTHORIZATION.equals(failure.getSQLState()) && failure.getErrorCode() == 0;
    }

    private static boolean isOutage(SQLException failure) {
        return OUTAGES.contains(failure.getErrorCode())
                || isLockTimeout(failure)
                || isCollision(failure)
                || failure instanceof SQLTransientException
                || Strings.nullToEmpty(failure.getSQLState()).startsWith("08")
                || Throwables.getRootCause(failure) instanceof IOException;
    }

    private static StoreException unusable(String location, SQLException failure, String remedy) {
        return new StoreException.Unusable(
                "the checkpoint store %s cannot be used: %s; %s".formatted(location, describe(failure), remedy),
                failure);
    }

    private static String describe(SQLException failure) {
        Throwable root = isTlsRefusal(failure) ? failure : Throwables.getRootCause(failure);
        String message = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceAll("\\s+", " ");
        return failure.getErrorCode() > 0 ? "error " + failure.getErrorCode() + ": " + message : message;
    }
}
