package io.drainer.mysql.sink.schema;

import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import java.sql.SQLException;

/** Work on the downstream. */
interface DdlStep {
    void run() throws SQLException;

    /**
     * Runs the step and then, whatever happens, the clean-up. A clean-up that fails drops the connection, whose state
     * is then unknown, and counts as an outage: a fault would tell the caller that the statement did not run.
     */
    static void withCleanUp(RawConnection connection, DdlStep step, DdlStep cleanUp) throws SQLException {
        try {
            step.run();
        } catch (SQLException | RuntimeException failure) {
            try {
                cleanUp.run();
            } catch (SQLException e) {
                connection.close();
                failure.addSuppressed(e);
            }
            throw failure;
        }
        try {
            cleanUp.run();
        } catch (SQLException e) {
            connection.close();
            throw new OutageException("the downstream failed after running DDL: " + SqlFailures.describe(e), e);
        }
    }
}
