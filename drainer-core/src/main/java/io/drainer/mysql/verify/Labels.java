package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.Side;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts the values of some columns of a row into words. */
record Labels(List<ComparedColumn> columns, Side side) {
    private static final int MOST_CHARACTERS = 200;

    String sql() {
        return columns.stream()
                .map(column -> sql(column.on(side), Cells.reference(column)))
                .collect(joining(", "));
    }

    private static String sql(ColumnDefinition column, String value) {
        String text = value;
        if (column.type() == ColumnType.BIT) {
            text = "CAST(%s AS UNSIGNED)".formatted(value);
        } else if (column.type() == ColumnType.FLOAT) {
            text = value + " + 0E0";
        } else if (isBinary(column)) {
            text = "CONCAT('0x', HEX(LEFT(%s, %s)))".formatted(value, MOST_CHARACTERS);
        }
        return "CONVERT(LEFT(%s, %s) USING utf8mb4)".formatted(text, MOST_CHARACTERS);
    }

    /** Reads what {@link #sql()} selected, from column number {@code first} on. */
    List<Label> read(ResultSet row, int first) throws SQLException {
        List<Label> labels = new ArrayList<>(columns.size());
        for (ComparedColumn column : columns) {
            labels.add(label(column, row.getString(first + labels.size())));
        }
        return labels;
    }

    /** For a row that only the binlog still has. Columns that only a server could put into words are left out. */
    List<Label> of(Row image) {
        List<Label> labels = new ArrayList<>();
        for (ComparedColumn column : columns) {
            Value value = image.get(column.place());
            if (value instanceof Value.Bytes data) {
                byte[] start = Arrays.copyOf(data.bytes(), Math.min(data.bytes().length, MOST_CHARACTERS));
                boolean readable =
                        Strings.nullToEmpty(column.upstream().charset()).matches("utf8.*|ascii");
                labels.add(label(
                        column,
                        readable
                                ? new String(start, UTF_8)
                                : "0x" + HexFormat.of().withUpperCase().formatHex(start)));
            } else if (value instanceof Value.Real real) {
                labels.add(label(column, Double.toString(real.value())));
            } else if (!(value instanceof Value.Json)) {
                labels.add(label(column, value == Value.NULL ? null : Cells.digits(column, value)));
            }
        }
        return labels;
    }

    private static Label label(ComparedColumn column, @Nullable String value) {
        boolean quoted = switch (requireNonNullElse(column.upstream().type(), ColumnType.BLOB)) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, BIT, DECIMAL, FLOAT, DOUBLE -> false;
            case DATE, TIME, DATETIME, TIMESTAMP, ENUM, SET, JSON -> true;
            case CHAR, VARCHAR, BLOB, GEOMETRY -> !isBinary(column.upstream());
        };
        return new Label(column.name(), value, quoted);
    }

    static boolean isBinary(ColumnDefinition column) {
        return column.charset() == null
                && !column.form().isPrintedBinary()
                && EnumSet.of(ColumnType.CHAR, ColumnType.VARCHAR, ColumnType.BLOB, ColumnType.GEOMETRY)
                        .contains(requireNonNullElse(column.type(), ColumnType.BLOB));
    }
}
