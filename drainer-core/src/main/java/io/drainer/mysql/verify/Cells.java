package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.json.JsonDigest;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.json.PrintedJson;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.ExactMembers;
import io.drainer.mysql.server.catalog.TwoDigitYear;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cells and hashes. Those of stored rows are made in SQL, on a table with the alias {@code t}. Those of logged rows must come
 * out the same, and are made in Java, but for those that only a server can make. So must the {@link PlainCells} of a
 * downstream that cannot run this SQL.
 *
 * <p>Before its fingerprint is taken, a cell is at most 64 bytes: digits for numbers and times, the bits of a float, a
 * string's own bytes or their SHA-256, and for JSON a hash of the text and of the type of every member. Where a side cannot
 * list those types, JSON is {@linkplain JsonByValue compared by value}. A float's zero has no sign if the downstream stores none.
 */
final class Cells {
    /** The length of a SHA-256 in hexadecimal. Only shorter strings stand for themselves, so the two cannot be confused. */
    private static final int HASHED_FROM = 64;

    /** Whether the downstream's cells are {@link PlainCells}. */
    private final boolean plain;

    private final boolean recodesLatin1;

    private final boolean signedZeros;
    private final boolean typedJson;

    Cells(ServerPair servers) {
        plain = !servers.downstream().has(Trait.SPATIAL_TYPES);
        recodesLatin1 = !servers.downstream().has(Trait.CONVERTS_LATIN1);
        signedZeros = servers.keepsSignOfZero();
        typedJson = servers.knowsJsonTypes();
    }

    static String reference(ComparedColumn column) {
        return "t." + SqlText.quote(column.name());
    }

    /** The hash of a row: 64 bits of the SHA-256 of its cells in hexadecimal. */
    static String hashSql(List<CellField> fields) {
        return fields.stream()
                .map(field -> "IFNULL(HEX(%s), 'N')".formatted(field.sql()))
                .collect(joining(", ", "CAST(CONV(LEFT(SHA2(CONCAT_WS(',', ", "), 256), 16), 16, 10) AS UNSIGNED)"));
    }

    /** The same hash of cells that we have. */
    static long hash(List<byte @Nullable []> cells) {
        StringJoiner line = new StringJoiner(",");
        for (byte[] cell : cells) {
            line.add(cell == null ? "N" : HexFormat.of().withUpperCase().formatHex(cell));
        }
        return Longs.fromByteArray(
                Hashing.sha256().hashString(line.toString(), US_ASCII).asBytes());
    }

    CellField field(ComparedColumn column, Side side) {
        return plain && side == Side.DOWNSTREAM
                ? PlainCells.field(column, isConverted(column))
                : field(column, side, reference(column));
    }

    private CellField field(ComparedColumn column, Side side, String value) {
        if (!isJsonByValue(column)) {
            return new CellField(sql(column, side, value), null);
        }
        if (column.on(side).type() == ColumnType.JSON) {
            return new CellField(value, Cells::ofDocument);
        }
        // CONCAT refuses a text that outgrows a packet, where the driver would drop the connection.
        String text = column.on(side).charset() == null ? value : "CONVERT(%s USING utf8mb4)".formatted(value);
        return new CellField("CONCAT(%s, '')".formatted(text), JsonByValue::digest);
    }

    /** MySQL sends no text for a document that outgrows a packet, and 5.7 does not always warn of that. */
    private static byte[] ofDocument(byte[] text) {
        if (text.length == 0) {
            throw new Unsettled("the text of a JSON document is longer than its server's max_allowed_packet");
        }
        return JsonByValue.digest(text);
    }

    /** Also where one side keeps a document as text. If both do, that text is compared like any other. */
    private boolean isJsonByValue(ComparedColumn column) {
        boolean upstream = column.upstream().type() == ColumnType.JSON;
        boolean downstream = column.downstream().type() == ColumnType.JSON;
        return upstream != downstream || (upstream && !typedJson);
    }

    private String sql(ComparedColumn column, Side side, String value) {
        ColumnDefinition own = column.on(side);
        String cell = switch (requireNonNullElse(own.type(), ColumnType.BLOB)) {
            // Adding zero drops ZEROFILL's padding.
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> value + " + 0";
            case YEAR -> TwoDigitYear.is(own) ? TwoDigitYear.withCentury(value) : value + " + 0";
            case ENUM, SET, BIT -> {
                String number = "CAST(%s AS UNSIGNED)".formatted(value);
                yield side == Side.DOWNSTREAM && column.isRenumbered() ? inUpstreamNumbers(column, number) : number;
            }
            case DECIMAL -> "CONCAT(%s + 0, '%s')".formatted(value, padding(column, side));
            case DATE, TIME, DATETIME, TIMESTAMP -> "CONCAT(%s, '%s')".formatted(value, padding(column, side));
            // A point is the one thing in SQL that shows the bits of a double.
            case FLOAT, DOUBLE -> "RIGHT(POINT(0, %s), 8)".formatted(signedZeros ? value : value + " + 0E0");
            case JSON -> JsonDigest.of(value);
            case CHAR, VARCHAR, BLOB, GEOMETRY ->
                "IF(LENGTH(%1$s) < %2$s, CAST(%1$s AS BINARY), SHA2(%1$s, 256))"
                        .formatted(
                                isConverted(column) ? "CONVERT(%s USING utf8mb4)".formatted(value) : value,
                                HASHED_FROM);
        };
        return "CAST(%s AS BINARY)".formatted(cell);
    }

    /** The same cell of a logged value. */
    byte @Nullable [] logged(Session upstream, ComparedColumn column, Value value) {
        if (value instanceof Value.Real real) {
            return ofDouble(!signedZeros && real.value() == 0 ? 0 : real.value());
        }
        if (value instanceof Value.Json json) {
            return isJsonByValue(column)
                    ? JsonByValue.digest(PrintedJson.of(json).bytes())
                    : calculate(upstream, column, query -> JsonSql.append(query, json));
        }
        if (value instanceof Value.Bytes data) {
            if (isJsonByValue(column) && holdsUtf8(column.upstream())) {
                return JsonByValue.digest(data.bytes());
            }
            return isConverted(column) || isJsonByValue(column)
                    ? calculate(
                            upstream,
                            column,
                            query -> query.append("_" + column.upstream().charset())
                                    .appendQuoted(data.bytes()))
                    : ofString(stored(column.upstream(), data.bytes()));
        }
        return value == Value.NULL ? null : digits(column, value).getBytes(US_ASCII);
    }

    private byte @Nullable [] calculate(Session upstream, ComparedColumn column, Consumer<SqlText> literal) {
        CellField field = field(column, Side.UPSTREAM, "t.v");
        SqlText query = SqlText.of("SELECT %s FROM (SELECT ".formatted(field.sql()));
        literal.accept(query);
        return field.cell(upstream.list(query.append(" AS v) AS t"), row -> row.getBytes(1))
                .get(0));
    }

    /** Bytes of no character set count, since they are sent as they are. */
    private static boolean holdsUtf8(ColumnDefinition column) {
        return requireNonNullElse(column.charset(), "utf8").startsWith("utf8");
    }

    /** The binlog leaves out the zeros that pad a BINARY, and those at the end of a UUID or an address. */
    private static byte[] stored(ColumnDefinition column, byte[] logged) {
        return column.type() == ColumnType.CHAR && column.charset() == null
                ? Arrays.copyOf(logged, (int) column.size())
                : logged;
    }

    static byte[] ofDouble(double value) {
        return Longs.toByteArray(Long.reverseBytes(Double.doubleToRawLongBits(value)));
    }

    static byte[] ofString(byte[] stored) {
        return stored.length < HASHED_FROM
                ? stored
                : Hashing.sha256().hashBytes(stored).toString().getBytes(US_ASCII);
    }

    /** A logged integer, decimal or time as the server prints it. */
    static String digits(ComparedColumn column, Value value) {
        if (value instanceof Value.Signed signed) {
            return column.upstream().unsigned()
                    ? Long.toUnsignedString(signed.value() & allBits(column.upstream()))
                    : Long.toString(signed.value());
        }
        if (value instanceof Value.Unsigned unsigned) {
            return Long.toUnsignedString(unsigned.bits());
        }
        return (value instanceof Value.Decimal decimal ? decimal.text() : ((Value.Temporal) value).text())
                + padding(column, Side.UPSTREAM);
    }

    /** A binlog without signs gives every integer as if it had one. */
    private static long allBits(ColumnDefinition integer) {
        return switch (requireNonNull(integer.type())) {
            case TINYINT -> 0xFFL;
            case SMALLINT -> 0xFFFFL;
            case MEDIUMINT -> 0xFF_FFFFL;
            case INT -> 0xFFFF_FFFFL;
            default -> -1L;
        };
    }

    /** The zeros that give this side as many fraction digits as the other. */
    private static String padding(ComparedColumn column, Side side) {
        int own = column.on(side).scale();
        int missing = Math.max(column.upstream().scale(), column.downstream().scale()) - own;
        return (missing > 0 && own == 0 ? "." : "") + "0".repeat(missing);
    }

    /** Whether the sides hold the text in different character sets, so that it is compared as Unicode. */
    private boolean isConverted(ComparedColumn column) {
        String upstream = column.upstream().charset();
        String downstream = column.downstream().charset();
        return upstream != null
                && downstream != null
                && (!upstream.equals(downstream) || (recodesLatin1 && downstream.equals("latin1")));
    }

    /**
     * Turns the downstream's number for an ENUM or SET value into the upstream's for the same members, which is what the
     * binlog holds. A member that the upstream lacks gives -1.
     */
    private static String inUpstreamNumbers(ComparedColumn column, String number) {
        List<String> original = ExactMembers.printed(column.upstream());
        int[] places = ExactMembers.printed(column.downstream()).stream()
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
