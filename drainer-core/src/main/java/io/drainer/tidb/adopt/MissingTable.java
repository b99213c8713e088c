package io.drainer.tidb.adopt;

import java.sql.SQLException;

/** Tells a table that is not there from one that could not be read. */
final class MissingTable {
    private static final int NO_SUCH_SCHEMA = 1049;
    private static final int NO_SUCH_TABLE = 1146;

    private MissingTable() {}

    /** Privileges are checked first, so a table that is only hidden from the account gives another error. */
    static boolean causes(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_SCHEMA || failure.getErrorCode() == NO_SUCH_TABLE;
    }
}
