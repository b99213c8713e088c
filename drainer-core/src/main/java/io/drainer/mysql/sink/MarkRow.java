package io.drainer.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Queries;
import io.drainer.mysql.server.RawConnection;
import io.drainer.mysql.server.SqlFailures;
import io.drainer.mysql.server.SqlText;
import io.drainer.state.CheckpointText;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One node's row in the downstream's table of marks. Text travels as hexadecimal literals, which mean
 * the same on every connection.
 *
 * @param server the downstream, for messages
 */
record MarkRow(NodeId node, String server) {
    private static final String SCHEMA = "tidb_binlog";
    private static final String TABLE = SCHEMA + ".drainer_marks";
    private static final int NO_SUCH_SCHEMA = 1049;
    private static final int NO_SUCH_TABLE = 1146;
    private static final int SCHEMA_DENIED = 1044;
    private static final int TABLE_DENIED = 1142;

    Optional<Checkpoint> read(Connection connection) {
        try {
            return Queries.list(
                            connection,
                            "SELECT checkpoint FROM " + TABLE + " WHERE " + key(),
                            row -> CheckpointText.parse(node, new String(row.getBytes(1), UTF_8)))
                    .stream()
                    .findFirst();
        } catch (SQLException e) {
            if (isMissing(e)) {
                return Optional.empty();
            }
            throw explain(e);
        }
    }

    /** Writes the row whatever it holds, and may commit an open transaction. */
    void put(RawConnection connection, String stamp, Checkpoint mark) {
        try {
            createTableIfAbsent(connection);
            connection.execute("REPLACE INTO %s (node_id, stamp, checkpoint) VALUES (%s, %s, %s)"
                    .formatted(TABLE, literal(node.value()), literal(stamp), literal(CheckpointText.print(mark))));
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Looks first, because even IF NOT EXISTS needs the CREATE privilege. */
    private static void createTableIfAbsent(RawConnection connection) throws SQLException {
        try {
            connection.execute("SELECT 1 FROM " + TABLE + " LIMIT 0");
        } catch (SQLException e) {
            if (!isMissing(e)) {
                throw e;
            }
            connection.execute("CREATE DATABASE IF NOT EXISTS " + SCHEMA);
            connection.execute("CREATE TABLE IF NOT EXISTS " + TABLE + " (node_id VARBINARY(128) NOT NULL PRIMARY KEY,"
                    + " stamp VARBINARY(64) NOT NULL, checkpoint LONGBLOB NOT NULL) ENGINE=InnoDB");
        }
    }

    void replace(RawConnection connection, String replaced, String stamp, Checkpoint next) {
        String update = "UPDATE " + TABLE + " SET stamp = " + literal(stamp) + ", checkpoint = "
                + literal(CheckpointText.print(next)) + " WHERE " + key(replaced);
        try {
            requireFound(connection.execute(update)[0] == 1);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    void requireStamp(RawConnection connection, String stamp) {
        try {
            requireFound(!connection
                    .list(SqlText.of("SELECT 1 FROM " + TABLE + " WHERE " + key(stamp)), row -> true)
                    .isEmpty());
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    void delete(Connection connection) {
        if (read(connection).isPresent()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("DELETE FROM " + TABLE + " WHERE " + key());
            } catch (SQLException e) {
                throw explain(e);
            }
        }
    }

    private void requireFound(boolean found) {
        if (!found) {
            throw changed(null);
        }
    }

    /** An outage, since the next connection reads the mark anew and judges it. */
    private OutageException changed(@Nullable SQLException cause) {
        return new OutageException(
                "%s no longer has the mark that node %s left in %s".formatted(server, node, TABLE), cause);
    }

    private RuntimeException explain(SQLException failure) {
        if (isMissing(failure)) {
            return changed(failure);
        }
        if (failure.getErrorCode() == TABLE_DENIED || failure.getErrorCode() == SCHEMA_DENIED) {
            return new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "node %s cannot keep its mark in %s, by which it notices a restore of %s: %s"
                            .formatted(node, TABLE, server, SqlFailures.describe(failure)),
                    "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON " + SCHEMA + ".* to the account there",
                    failure);
        }
        return SqlFailures.translate(server, failure);
    }

    private static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_SCHEMA || failure.getErrorCode() == NO_SUCH_TABLE;
    }

    private String key() {
        return "node_id = " + literal(node.value());
    }

    private String key(String stamp) {
        return key() + " AND stamp = " + literal(stamp);
    }

    private static String literal(String text) {
        return "X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
