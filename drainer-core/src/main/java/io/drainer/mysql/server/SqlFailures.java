package io.drainer.mysql.server;

import java.sql.SQLException;

/** For callers that hold a connection and no {@link Session}. */
public final class SqlFailures {
    private SqlFailures() {}

    public static boolean isOutage(SQLException failure) {
        return new SqlFailure(failure).isOutage();
    }

    public static boolean isDenied(SQLException failure) {
        return new SqlFailure(failure).isDenied();
    }

    public static RuntimeException translate(String server, SQLException failure) {
        return new SqlFailure(failure).toException(server);
    }

    public static String describe(SQLException failure) {
        return new SqlFailure(failure).describe();
    }
}
