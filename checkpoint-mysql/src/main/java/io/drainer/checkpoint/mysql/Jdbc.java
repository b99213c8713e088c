package io.drainer.checkpoint.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Statements as ASCII text, which means the same under every character set and sql_mode. */
final class Jdbc {
    static final int DUPLICATE_KEY = 1062;
    static final int NULL_NOT_ALLOWED = 1048;
    private static final int NO_SUCH_SCHEMA = 1049;
    private static final int NO_SUCH_TABLE = 1146;

    private static final CharMatcher QUOTABLE =
            CharMatcher.inRange(' ', '~').and(CharMatcher.noneOf("'\\")).precomputed();

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private Jdbc() {}

    static String literal(@Nullable String text) {
        if (text == null) {
            return "NULL";
        }
        return QUOTABLE.matchesAllOf(text)
                ? "'" + text + "'"
                : "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    static String literal(NodeId node) {
        return literal(node.value());
    }

    /** The condition for the row of a lease's node, as long as that lease lasts. */
    static String heldBy(Lease lease) {
        return "node_id = " + literal(lease.node()) + " AND epoch = " + lease.epoch();
    }

    /** For a statement that is conditional on the lease. */
    static void requireMatch(boolean matched, Lease lease) {
        if (!matched) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
    }

    /** Returns whether the statement matched any row. */
    @CanIgnoreReturnValue
    static boolean update(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.executeUpdate(sql) > 0;
        }
    }

    static boolean exists(Connection connection, String sql) throws SQLException {
        return !list(connection, sql, row -> true).isEmpty();
    }

    /** A table that does not exist has no rows. */
    static <T> List<T> list(Connection connection, String sql, RowReader<T> reader) throws SQLException {
        return listIfTableExists(connection, sql, reader).orElse(List.of());
    }

    static <T> Optional<List<T>> listIfTableExists(Connection connection, String sql, RowReader<T> reader)
            throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet rows = statement.executeQuery(sql)) {
                List<T> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(reader.read(rows));
                }
                return Optional.of(values);
            }
        } catch (SQLException e) {
            if (isMissingTable(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Privileges are checked first, so a table that is only hidden from the account gives another error. */
    static boolean isMissingTable(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_SCHEMA || failure.getErrorCode() == NO_SUCH_TABLE;
    }
}
