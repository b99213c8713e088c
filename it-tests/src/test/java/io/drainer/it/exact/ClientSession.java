package io.drainer.it.exact;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.mysql.server.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One upstream connection that tries generated statements. Those that the server refuses are simply left out. */
final class ClientSession implements AutoCloseable {
    private static final int SYNTAX_ERROR = 1064;

    private final Connection connection;
    private final List<String> accepted = new ArrayList<>();

    ClientSession(MySqlServer server) throws SQLException {
        connection = server.connect();
    }

    /** Returns whether the server accepted it. */
    @CanIgnoreReturnValue
    boolean attempt(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            accepted.add(sql);
            return true;
        } catch (SQLException e) {
            if (new SqlFailure(e).isOutage() || e.getErrorCode() == SYNTAX_ERROR) {
                throw new IllegalStateException("The upstream failed on " + sql, e);
            }
            // On a table that cannot roll back, it may have had an effect.
            accepted.add("-- refused with error " + e.getErrorCode() + ": " + sql);
            return false;
        }
    }

    /** All that was sent, as a script. */
    String script() {
        return String.join(";\n", accepted) + ";\n";
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
