package io.drainer.tidb.row;

import static com.google.common.base.Preconditions.checkArgument;
import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.tidb.schema.ColumnInfo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Base64;

/** Gives the datums of one column their meaning, in the one form that the change model has for each value. */
final class ColumnDecoder {
    private static final int UTF8MB4_BIN = 46;
    private static final int BINARY = 63;
    private static final int DEFAULT_PRECISION = 10;
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

    private final ColumnInfo info;
    private final ColumnType type;
    private final boolean latin1;

    ColumnDecoder(ColumnInfo info) {
        this.info = info;
        this.type = typeOf(info);
        this.latin1 = info.charset().equals("latin1");
    }

    ColumnInfo info() {
        return info;
    }

    /** TiDB stores all text as UTF-8, whatever character set the column declares. */
    Column describe() {
        String name = info.name();
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE ->
                new Column(name, type, info.unsigned(), 0, 0, 0);
            case DECIMAL ->
                new Column(
                        name,
                        type,
                        info.unsigned(),
                        info.length() > 0 ? info.length() : DEFAULT_PRECISION,
                        info.scale(),
                        0);
            case BIT -> new Column(name, type, false, Math.max(1, info.length()), 0, 0);
            case TIME, DATETIME, TIMESTAMP -> new Column(name, type, false, 0, info.scale(), 0);
            case CHAR, VARCHAR, BLOB ->
                new Column(name, type, false, mostBytes(), 0, info.binary() ? BINARY : UTF8MB4_BIN);
            case ENUM, SET -> new Column(name, type, false, 0, 0, 0, info.members());
            case YEAR, DATE, JSON, GEOMETRY -> new Column(name, type, false, 0, 0, 0);
        };
    }

    private long mostBytes() {
        return switch (info.type()) {
            case 249 -> 0xFF;
            case 252 -> 0xFFFF;
            case 250 -> 0xFFFFFF;
            case 251 -> 0xFFFFFFFFL;
            default -> Math.max(0, info.length()) * (info.binary() ? 1L : 4L);
        };
    }

    Value read(DatumReader in) {
        if (in.takeNull()) {
            return Value.NULL;
        }
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> integer(in.integer());
            case YEAR, BIT, ENUM, SET -> new Value.Unsigned(in.integer());
            case FLOAT, DOUBLE -> real(in.real());
            case DECIMAL -> decimal(in.decimal());
            case DATE -> new Value.Temporal(TemporalCodec.date(in.integer()));
            case DATETIME, TIMESTAMP -> new Value.Temporal(TemporalCodec.dateTime(in.integer(), info.scale()));
            case TIME -> new Value.Temporal(TemporalCodec.time(in.integer(), info.scale()));
            case CHAR, VARCHAR, BLOB, GEOMETRY -> string(in.bytes());
            case JSON -> new Value.Json(new Value.Bytes(in.json()));
        };
    }

    /** What TiDB reads from a stored row that lacks the column. */
    Value whenMissing() {
        String text = info.originDefault();
        if (text == null) {
            return info.notNull() ? zero() : Value.NULL;
        }
        try {
            return parse(text);
        } catch (IllegalArgumentException e) {
            throw new MalformedBytesException(
                    "the default '%s' of column %s is no %s".formatted(text, info.name(), type));
        }
    }

    private Value zero() {
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, YEAR -> parse("0");
            case BIT, SET, CHAR, VARCHAR, BLOB, GEOMETRY -> parse("");
            case ENUM -> new Value.Unsigned(1);
            case DATE -> parse("0000-00-00");
            case DATETIME, TIMESTAMP -> parse("0000-00-00 00:00:00");
            case TIME -> parse("00:00:00");
            case JSON -> parse("null");
        };
    }

    private Value parse(String text) {
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> integer(DefaultText.integer(text));
            case YEAR -> new Value.Unsigned(DefaultText.year(text));
            case BIT -> new Value.Unsigned(new BigInteger(1, Base64.getDecoder().decode(text)).longValue());
            case ENUM -> new Value.Unsigned(DefaultText.enumIndex(text, info.members()));
            case SET -> new Value.Unsigned(DefaultText.setBits(text, info.members()));
            case FLOAT, DOUBLE -> real(Double.parseDouble(text));
            case DECIMAL -> decimal(new BigDecimal(text));
            case DATE -> new Value.Temporal(TemporalCodec.date(DefaultText.packedDateTime(text)));
            case DATETIME, TIMESTAMP ->
                new Value.Temporal(TemporalCodec.dateTime(DefaultText.packedDateTime(text), info.scale()));
            case TIME -> new Value.Temporal(TemporalCodec.time(DefaultText.nanos(text), info.scale()));
            case CHAR, VARCHAR, BLOB, GEOMETRY -> {
                byte[] bytes = text.getBytes(UTF_8);
                boolean padded = type == ColumnType.CHAR && info.binary() && bytes.length < info.length();
                yield string(padded ? Arrays.copyOf(bytes, info.length()) : bytes);
            }
            case JSON -> {
                checkArgument(text.equals("null"));
                yield new Value.Json(new Value.Bytes(new byte[] {4, 0}));
            }
        };
    }

    private Value integer(long bits) {
        return info.unsigned() ? new Value.Unsigned(bits) : new Value.Signed(bits);
    }

    private Value real(double wide) {
        double value = type == ColumnType.FLOAT ? (float) wide : wide;
        require(Double.isFinite(value), "a floating-point number is not finite");
        return new Value.Real(value);
    }

    /** A datum has a scale of its own. TiDB rounds it to the column's on reading. */
    private Value decimal(BigDecimal value) {
        return new Value.Decimal(
                value.setScale(info.scale(), RoundingMode.HALF_UP).toPlainString());
    }

    /**
     * A latin1 column of TiDB keeps whatever bytes its client sent. Bytes that are not UTF-8 came from a latin1 client,
     * and are recoded, so that a latin1 column downstream ends up with the same bytes.
     */
    private Value string(byte[] bytes) {
        if (!latin1 || Utf8.isWellFormed(bytes)) {
            return new Value.Bytes(bytes);
        }
        char[] text = new String(bytes, WINDOWS_1252).toCharArray();
        for (int i = 0; i < text.length; i++) {
            // MySQL's latin1 is Windows-1252 with the five unassigned bytes standing for themselves.
            text[i] = text[i] == '\uFFFD' ? (char) (bytes[i] & 0xff) : text[i];
        }
        return new Value.Bytes(new String(text).getBytes(UTF_8));
    }

    private static ColumnType typeOf(ColumnInfo column) {
        return switch (column.type()) {
            case 1 -> ColumnType.TINYINT;
            case 2 -> ColumnType.SMALLINT;
            case 3 -> ColumnType.INT;
            case 4 -> ColumnType.FLOAT;
            case 5 -> ColumnType.DOUBLE;
            case 7 -> ColumnType.TIMESTAMP;
            case 8 -> ColumnType.BIGINT;
            case 9 -> ColumnType.MEDIUMINT;
            case 10, 14 -> ColumnType.DATE;
            case 11 -> ColumnType.TIME;
            case 12 -> ColumnType.DATETIME;
            case 13 -> ColumnType.YEAR;
            case 15, 253 -> ColumnType.VARCHAR;
            case 16 -> ColumnType.BIT;
            case 245 -> ColumnType.JSON;
            case 246 -> ColumnType.DECIMAL;
            case 247 -> ColumnType.ENUM;
            case 248 -> ColumnType.SET;
            case 249, 250, 251, 252 -> ColumnType.BLOB;
            case 254 -> ColumnType.CHAR;
            default ->
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "column %s has the unknown type %d".formatted(column.name(), column.type()),
                        "leave the table out with ignore-table");
        };
    }
}
