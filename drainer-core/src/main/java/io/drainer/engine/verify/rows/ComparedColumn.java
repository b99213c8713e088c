package io.drainer.engine.verify.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.json.JsonDigest;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.server.SqlText;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A column that both sides have. Its <em>cell</em> is at most 64 bytes that are equal just when the stored values are:
 * digits for numbers and times, the bits of a float, a string's own bytes or their SHA-256, and for JSON a hash of the
 * text and of the type of every member. SQL makes the cell of a stored value, and Java the same one of a logged value.
 *
 * @param place in the upstream's table, and so in its row images
 */
record ComparedColumn(int place, ColumnDefinition upstream, ColumnDefinition downstream) {
    /** The length of a SHA-256 in hexadecimal. Only shorter strings stand for themselves, so the two cannot be confused. */
    private static final int HASHED_FROM = 64;

    String name() {
        return upstream.name();
    }

    /** The column in the table that has the alias {@code t}. */
    String reference() {
        return "t." + SqlText.quote(name());
    }

    String cellSql(Side side) {
        return cellSql(side.pick(upstream, downstream), reference());
    }

    private String cellSql(ColumnDefinition own, String value) {
        String cell = switch (requireNonNullElse(own.type(), ColumnType.BLOB)) {
            // Adding zero drops ZEROFILL's padding.
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR -> value + " + 0";
            case ENUM, SET, BIT -> {
                String number = "CAST(%s AS UNSIGNED)".formatted(value);
                yield isRenumbered() && own.equals(downstream)
                        ? Members.inUpstreamNumbers(number, upstream, downstream)
                        : number;
            }
            case DECIMAL -> "CONCAT(%s + 0, '%s')".formatted(value, padding(own));
            case DATE, TIME, DATETIME, TIMESTAMP -> "CONCAT(%s, '%s')".formatted(value, padding(own));
            // A point is the one thing in SQL that shows the bits of a double.
            case FLOAT, DOUBLE -> "RIGHT(POINT(0, %s), 8)".formatted(value);
            case JSON -> JsonDigest.of(value);
            case CHAR, VARCHAR, BLOB, GEOMETRY ->
                "IF(LENGTH(%1$s) < %2$s, CAST(%1$s AS BINARY), SHA2(%1$s, 256))"
                        .formatted(isConverted() ? "CONVERT(%s USING utf8mb4)".formatted(value) : value, HASHED_FROM);
        };
        return "CAST(%s AS BINARY)".formatted(cell);
    }

    /** Whether it is an ENUM or a SET in which a number can stand for another member downstream, or for none. */
    boolean isRenumbered() {
        return Members.areRenumbered(upstream, downstream);
    }

    /** The zeros that give this side as many fraction digits as the other. */
    private String padding(ColumnDefinition own) {
        int missing = Math.max(upstream.scale(), downstream.scale()) - own.scale();
        return (missing > 0 && own.scale() == 0 ? "." : "") + "0".repeat(missing);
    }

    /** Whether the sides hold the text in different character sets, so that it is compared as Unicode. */
    private boolean isConverted() {
        return upstream.charset() != null
                && downstream.charset() != null
                && !upstream.charset().equals(downstream.charset());
    }

    /** Whether a logged value tells the whole of what was stored. */
    static boolean isWhole(Value value) {
        return value != Value.ABSENT && !(value instanceof Value.JsonPatch);
    }

    /** The cell of a {@linkplain #isWhole whole} logged value; null for NULL. */
    byte @Nullable [] cell(Value value, Servers servers) {
        if (value instanceof Value.Real real) {
            return Longs.toByteArray(Long.reverseBytes(Double.doubleToRawLongBits(real.value())));
        }
        if (value instanceof Value.Json json) {
            SqlText query = selectCell();
            JsonSql.append(query, json);
            return servers.calculate(query.append(" AS v) AS t"));
        }
        if (value instanceof Value.Bytes data) {
            return isConverted()
                    ? servers.calculate(selectCell()
                            .append("_" + upstream.charset())
                            .appendQuoted(data.bytes())
                            .append(" AS v) AS t"))
                    : cellOfString(data.bytes());
        }
        return value == Value.NULL ? null : digits(value).getBytes(US_ASCII);
    }

    private SqlText selectCell() {
        return SqlText.of("SELECT %s FROM (SELECT ".formatted(cellSql(upstream, "t.v")));
    }

    private byte[] cellOfString(byte[] logged) {
        // The binlog leaves out the zeros that pad a BINARY.
        byte[] stored = upstream.type() == ColumnType.CHAR && upstream.charset() == null
                ? Arrays.copyOf(logged, (int) upstream.size())
                : logged;
        return stored.length < HASHED_FROM
                ? stored
                : Hashing.sha256().hashBytes(stored).toString().getBytes(US_ASCII);
    }

    /** A logged integer, decimal or time as the server prints it. */
    String digits(Value value) {
        if (value instanceof Value.Signed signed) {
            return Long.toString(signed.value());
        }
        if (value instanceof Value.Unsigned unsigned) {
            return Long.toUnsignedString(unsigned.bits());
        }
        return (value instanceof Value.Decimal decimal ? decimal.text() : ((Value.Temporal) value).text())
                + padding(upstream);
    }
}
