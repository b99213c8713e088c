package io.drainer.mysql.verify;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.json.JsonDigest;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Side;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The cells and hashes of stored rows, in SQL on a table with the alias {@code t}. {@link MySqlLoggedRows} makes the same ones
 * of logged rows, so the two classes change together.
 *
 * <p>A cell is at most 64 bytes: digits for numbers and times, the bits of a float, a string's own bytes or their SHA-256,
 * and for JSON a hash of the text and of the type of every member.
 */
final class Cells {
    /** The length of a SHA-256 in hexadecimal. Only shorter strings stand for themselves, so the two cannot be confused. */
    static final int HASHED_FROM = 64;

    private Cells() {}

    static String reference(ComparedColumn column) {
        return "t." + SqlText.quote(column.name());
    }

    /** The hash of a row: 64 bits of the SHA-256 of its cells in hexadecimal. */
    static String hashSql(List<ComparedColumn> columns, Side side) {
        return columns.stream()
                .map(column -> "IFNULL(HEX(%s), 'N')".formatted(sql(column, side, reference(column))))
                .collect(joining(", ", "CAST(CONV(LEFT(SHA2(CONCAT_WS(',', ", "), 256), 16), 16, 10) AS UNSIGNED)"));
    }

    static String sql(ComparedColumn column, Side side, String value) {
        ColumnDefinition own = column.on(side);
        String cell = switch (requireNonNullElse(own.type(), ColumnType.BLOB)) {
            // Adding zero drops ZEROFILL's padding.
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR -> value + " + 0";
            case ENUM, SET, BIT -> {
                String number = "CAST(%s AS UNSIGNED)".formatted(value);
                yield side == Side.DOWNSTREAM && column.isRenumbered() ? inUpstreamNumbers(column, number) : number;
            }
            case DECIMAL -> "CONCAT(%s + 0, '%s')".formatted(value, padding(column, side));
            case DATE, TIME, DATETIME, TIMESTAMP -> "CONCAT(%s, '%s')".formatted(value, padding(column, side));
            // A point is the one thing in SQL that shows the bits of a double.
            case FLOAT, DOUBLE -> "RIGHT(POINT(0, %s), 8)".formatted(value);
            case JSON -> JsonDigest.of(value);
            case CHAR, VARCHAR, BLOB, GEOMETRY ->
                "IF(LENGTH(%1$s) < %2$s, CAST(%1$s AS BINARY), SHA2(%1$s, 256))"
                        .formatted(
                                isConverted(column) ? "CONVERT(%s USING utf8mb4)".formatted(value) : value,
                                HASHED_FROM);
        };
        return "CAST(%s AS BINARY)".formatted(cell);
    }

    /** The zeros that give this side as many fraction digits as the other. */
    static String padding(ComparedColumn column, Side side) {
        int own = column.on(side).scale();
        int missing = Math.max(column.upstream().scale(), column.downstream().scale()) - own;
        return (missing > 0 && own == 0 ? "." : "") + "0".repeat(missing);
    }

    /** Whether the sides hold the text in different character sets, so that it is compared as Unicode. */
    static boolean isConverted(ComparedColumn column) {
        String upstream = column.upstream().charset();
        String downstream = column.downstream().charset();
        return upstream != null && downstream != null && !upstream.equals(downstream);
    }

    /**
     * Turns the downstream's number for an ENUM or SET value into the upstream's for the same members, which is what the
     * binlog holds. A member that the upstream lacks gives -1.
     */
    private static String inUpstreamNumbers(ComparedColumn column, String number) {
        List<String> original = column.upstream().members();
        int[] places = column.downstream().members().stream()
                .mapToInt(original::indexOf)
                .toArray();
        if (column.upstream().type() == ColumnType.ENUM) {
            return IntStream.of(places)
                    .mapToObj(place -> Integer.toString(place < 0 ? -1 : place + 1))
                    .collect(joining(", ", "ELT(" + number + " + 1, 0, ", ")"));
        }
        long foreign = 0;
        StringBuilder bits = new StringBuilder("0");
        for (int bit = 0; bit < places.length; bit++) {
            if (places[bit] < 0) {
                foreign |= 1L << bit;
            } else {
                bits.append(" | ((%s >> %s & 1) << %s)".formatted(number, bit, places[bit]));
            }
        }
        return "IF(%1$s & %2$s, '-1', IF(%1$s IS NULL, NULL, CONCAT(%3$s)))"
                .formatted(number, Long.toUnsignedString(foreign), bits);
    }
}
