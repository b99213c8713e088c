package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.model.ColumnType;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;

/**
 * How one column's values are laid out in a row image.
 *
 * @param width the bytes of a value, or of the length in front of it; 0 where size and scale decide
 * @param size as in {@link Column}
 * @param scale as in {@link Column}
 * @param indexArray whether this is the hidden column of a multi-valued index, whose values are stored like JSON
 */
record ColumnFormat(ColumnType type, int width, long size, int scale, boolean indexArray) {
    // MySQL's codes for column types.
    private static final int TINY = 1;
    private static final int SHORT = 2;
    private static final int LONG = 3;
    private static final int FLOAT = 4;
    private static final int DOUBLE = 5;
    private static final int OLD_TIMESTAMP = 7;
    private static final int LONGLONG = 8;
    private static final int INT24 = 9;
    private static final int DATE = 10;
    private static final int OLD_TIME = 11;
    private static final int OLD_DATETIME = 12;
    private static final int YEAR = 13;
    private static final int VARCHAR = 15;
    private static final int BIT = 16;
    private static final int TIMESTAMP = 17;
    private static final int DATETIME = 18;
    private static final int TIME = 19;
    private static final int TYPED_ARRAY = 20;
    private static final int VECTOR = 242;
    private static final int JSON = 245;
    private static final int DECIMAL = 246;
    private static final int ENUM = 247;
    private static final int SET = 248;
    private static final int BLOB = 252;
    private static final int STRING = 254;
    private static final int GEOMETRY = 255;

    private ColumnFormat(ColumnType type, int width) {
        this(type, width, 0, 0, false);
    }

    /** Takes from {@code metadata} what a column of this type has there. */
    static ColumnFormat read(int code, ByteReader metadata) {
        return switch (code) {
            case TINY -> new ColumnFormat(ColumnType.TINYINT, 1);
            case SHORT -> new ColumnFormat(ColumnType.SMALLINT, 2);
            case INT24 -> new ColumnFormat(ColumnType.MEDIUMINT, 3);
            case LONG -> new ColumnFormat(ColumnType.INT, 4);
            case LONGLONG -> new ColumnFormat(ColumnType.BIGINT, 8);
            case FLOAT -> new ColumnFormat(ColumnType.FLOAT, within(metadata.unsignedByte(), 4, 4));
            case DOUBLE -> new ColumnFormat(ColumnType.DOUBLE, within(metadata.unsignedByte(), 8, 8));
            case DECIMAL -> {
                int precision = within(metadata.unsignedByte(), 1, 65);
                yield new ColumnFormat(
                        ColumnType.DECIMAL, 0, precision, within(metadata.unsignedByte(), 0, precision), false);
            }
            case BIT -> {
                int bits = within(metadata.unsignedByte() + 8 * metadata.unsignedByte(), 1, 64);
                yield new ColumnFormat(ColumnType.BIT, (bits + 7) / 8, bits, 0, false);
            }
            case YEAR -> new ColumnFormat(ColumnType.YEAR, 1);
            case DATE -> new ColumnFormat(ColumnType.DATE, 3);
            case TIME -> temporal(ColumnType.TIME, metadata);
            case DATETIME -> temporal(ColumnType.DATETIME, metadata);
            case TIMESTAMP -> temporal(ColumnType.TIMESTAMP, metadata);
            case VARCHAR -> text(ColumnType.VARCHAR, metadata.unsignedShort());
            case STRING -> fixedString(metadata.unsignedByte(), metadata.unsignedByte());
            case BLOB, VECTOR -> {
                int width = within(metadata.unsignedByte(), 1, 4);
                yield new ColumnFormat(ColumnType.BLOB, width, code == BLOB ? (1L << (8 * width)) - 1 : 0, 0, false);
            }
            case JSON -> new ColumnFormat(ColumnType.JSON, within(metadata.unsignedByte(), 1, 4));
            case GEOMETRY -> new ColumnFormat(ColumnType.GEOMETRY, within(metadata.unsignedByte(), 1, 4));
            case TYPED_ARRAY -> indexArray(metadata);
            case OLD_TIME, OLD_DATETIME, OLD_TIMESTAMP ->
                throw new MalformedBytesException(
                        "a column has the time format of MySQL 5.5, which ALTER TABLE ... FORCE replaces");
            default -> throw new MalformedBytesException("a column has the unknown type " + code);
        };
    }

    private static ColumnFormat temporal(ColumnType type, ByteReader metadata) {
        return new ColumnFormat(type, 0, 0, within(metadata.unsignedByte(), 0, 6), false);
    }

    private static ColumnFormat text(ColumnType type, int size) {
        return new ColumnFormat(type, size > 255 ? 2 : 1, size, 0, false);
    }

    /** CHAR, ENUM and SET share a code. The real one comes first, with two bits of a CHAR's size folded into it. */
    private static ColumnFormat fixedString(int first, int second) {
        return switch (first | 0x30) {
            case ENUM -> new ColumnFormat(ColumnType.ENUM, within(second, 1, 2));
            case SET -> new ColumnFormat(ColumnType.SET, within(second, 1, 8));
            case STRING -> text(ColumnType.CHAR, (~first & 0x30) << 4 | second);
            default -> throw new MalformedBytesException("a column has the unknown string type " + first);
        };
    }

    private static ColumnFormat indexArray(ByteReader metadata) {
        metadata.skip(
                switch (metadata.unsignedByte()) {
                    case VARCHAR -> 3;
                    case DECIMAL -> 2;
                    case TIME, DATETIME, TIMESTAMP -> 1;
                    default -> 0;
                });
        return new ColumnFormat(ColumnType.JSON, 4, 0, 0, true);
    }

    private static int within(int value, int least, int most) {
        require(value >= least && value <= most, "a column has an impossible size");
        return value;
    }

    /** Whether a table map's list of signs has a place for this column. */
    boolean hasSign() {
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, YEAR -> true;
            default -> false;
        };
    }

    /** Whether a table map's list of collations has a place for this column. */
    boolean hasCollation() {
        return type == ColumnType.CHAR || type == ColumnType.VARCHAR || type == ColumnType.BLOB;
    }

    /** Whether a partial update has a bit for this column. */
    boolean canBePatched() {
        return type == ColumnType.JSON && !indexArray;
    }
}
