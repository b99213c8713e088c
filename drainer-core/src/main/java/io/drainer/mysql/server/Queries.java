package io.drainer.mysql.server;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Small queries without the JDBC ceremony. */
public final class Queries {
    private Queries() {}

    /** Turns the current row into a value. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    public static <T> List<T> list(Connection connection, String sql, RowReader<T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setObject(index + 1, parameters[index]);
            }
            return readAll(statement.executeQuery(), reader);
        }
    }

    static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
        try (rows) {
            List<T> values = new ArrayList<>();
            while (rows.next()) {
                values.add(reader.read(rows));
            }
            return values;
        }
    }

    /** The first column of the first row; empty for NULL or no row. */
    public static Optional<String> text(Connection connection, String sql, Object... parameters) throws SQLException {
        return list(connection, sql, row -> Optional.ofNullable(row.getString(1)), parameters).stream()
                .findFirst()
                .flatMap(value -> value);
    }
}
