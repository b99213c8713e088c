package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.mysql.cj.MysqlType;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;

/**
 * How one column's values are laid out in a row image.
 *
 * @param width the bytes of a value, or of the length in front of it; 0 where size and scale decide
 * @param size as in {@link Column}
 * @param scale as in {@link Column}
 */
record ColumnFormat(ColumnType type, int width, long size, int scale, Storage storage) {
    // The codes of column types that only a binlog has. The others are those of the client protocol.
    private static final int TIMESTAMP2 = 17;
    private static final int DATETIME2 = 18;
    private static final int TIME2 = 19;
    private static final int TYPED_ARRAY = 20;
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;

    /** How a column departs from the usual layout of its type. */
    enum Storage {
        PLAIN,
        /** The hidden column of a multi-valued index, whose values are stored like JSON. */
        INDEX_ARRAY,
        /** A COMPRESSED column of MariaDB. */
        COMPRESSED,
        /** A TIME, DATETIME or TIMESTAMP in a table that was made before MySQL 5.6.4. */
        OLD_TIME
    }

    private ColumnFormat(ColumnType type, int width) {
        this(type, width, 0, 0, Storage.PLAIN);
    }

    /** Takes from {@code metadata} what a column of this type has there. */
    static ColumnFormat read(int code, ByteReader metadata) {
        return switch (code) {
            case MysqlType.FIELD_TYPE_TINY -> new ColumnFormat(ColumnType.TINYINT, 1);
            case MysqlType.FIELD_TYPE_SHORT -> new ColumnFormat(ColumnType.SMALLINT, 2);
            case MysqlType.FIELD_TYPE_INT24 -> new ColumnFormat(ColumnType.MEDIUMINT, 3);
            case MysqlType.FIELD_TYPE_LONG -> new ColumnFormat(ColumnType.INT, 4);
            case MysqlType.FIELD_TYPE_LONGLONG -> new ColumnFormat(ColumnType.BIGINT, 8);
            case MysqlType.FIELD_TYPE_FLOAT ->
                new ColumnFormat(ColumnType.FLOAT, within(metadata.unsignedByte(), 4, 4));
            case MysqlType.FIELD_TYPE_DOUBLE ->
                new ColumnFormat(ColumnType.DOUBLE, within(metadata.unsignedByte(), 8, 8));
            case MysqlType.FIELD_TYPE_NEWDECIMAL -> {
                int precision = within(metadata.unsignedByte(), 1, 65);
                yield new ColumnFormat(
                        ColumnType.DECIMAL, 0, precision, within(metadata.unsignedByte(), 0, precision), Storage.PLAIN);
            }
            case MysqlType.FIELD_TYPE_BIT -> {
                int bits = within(metadata.unsignedByte() + 8 * metadata.unsignedByte(), 1, 64);
                yield new ColumnFormat(ColumnType.BIT, (bits + 7) / 8, bits, 0, Storage.PLAIN);
            }
            case MysqlType.FIELD_TYPE_YEAR -> new ColumnFormat(ColumnType.YEAR, 1);
            case MysqlType.FIELD_TYPE_DATE -> new ColumnFormat(ColumnType.DATE, 3);
            case TIME2 -> temporal(ColumnType.TIME, metadata);
            case DATETIME2 -> temporal(ColumnType.DATETIME, metadata);
            case TIMESTAMP2 -> temporal(ColumnType.TIMESTAMP, metadata);
            case MysqlType.FIELD_TYPE_VARCHAR -> text(ColumnType.VARCHAR, metadata.unsignedShort());
            case MysqlType.FIELD_TYPE_STRING -> fixedString(metadata.unsignedByte(), metadata.unsignedByte());
            case MysqlType.FIELD_TYPE_BLOB, MysqlType.FIELD_TYPE_VECTOR -> {
                int width = within(metadata.unsignedByte(), 1, 4);
                long size = code == MysqlType.FIELD_TYPE_BLOB ? (1L << (8 * width)) - 1 : 0;
                yield new ColumnFormat(ColumnType.BLOB, width, size, 0, Storage.PLAIN);
            }
            case MysqlType.FIELD_TYPE_JSON -> new ColumnFormat(ColumnType.JSON, within(metadata.unsignedByte(), 1, 4));
            case MysqlType.FIELD_TYPE_GEOMETRY ->
                new ColumnFormat(ColumnType.GEOMETRY, within(metadata.unsignedByte(), 1, 4));
            case TYPED_ARRAY -> indexArray(metadata);
            case COMPRESSED_BLOB -> read(MysqlType.FIELD_TYPE_BLOB, metadata).compressed(0);
            case COMPRESSED_VARCHAR ->
                read(MysqlType.FIELD_TYPE_VARCHAR, metadata).compressed(1);
            case MysqlType.FIELD_TYPE_TIME -> new ColumnFormat(ColumnType.TIME, 3, 0, 0, Storage.OLD_TIME);
            case MysqlType.FIELD_TYPE_DATETIME -> new ColumnFormat(ColumnType.DATETIME, 8, 0, 0, Storage.OLD_TIME);
            case MysqlType.FIELD_TYPE_TIMESTAMP -> new ColumnFormat(ColumnType.TIMESTAMP, 4, 0, 0, Storage.OLD_TIME);
            default -> throw new MalformedBytesException("a column has the unknown type " + code);
        };
    }

    /** @param flagBytes how much of the logged size is not the column's, but room for the flags of its compression */
    private ColumnFormat compressed(int flagBytes) {
        require(size >= flagBytes, "a column has an impossible size");
        return new ColumnFormat(type, width, size - flagBytes, 0, Storage.COMPRESSED);
    }

    private static ColumnFormat temporal(ColumnType type, ByteReader metadata) {
        return new ColumnFormat(type, 0, 0, within(metadata.unsignedByte(), 0, 6), Storage.PLAIN);
    }

    private static ColumnFormat text(ColumnType type, int size) {
        return new ColumnFormat(type, size > 255 ? 2 : 1, size, 0, Storage.PLAIN);
    }

    /** CHAR, ENUM and SET share a code. The real one comes first, with two bits of a CHAR's size folded into it. */
    private static ColumnFormat fixedString(int first, int second) {
        return switch (first | 0x30) {
            case MysqlType.FIELD_TYPE_ENUM -> new ColumnFormat(ColumnType.ENUM, within(second, 1, 2));
            case MysqlType.FIELD_TYPE_SET -> new ColumnFormat(ColumnType.SET, within(second, 1, 8));
            case MysqlType.FIELD_TYPE_STRING -> text(ColumnType.CHAR, (~first & 0x30) << 4 | second);
            default -> throw new MalformedBytesException("a column has the unknown string type " + first);
        };
    }

    private static ColumnFormat indexArray(ByteReader metadata) {
        metadata.skip(
                switch (metadata.unsignedByte()) {
                    case MysqlType.FIELD_TYPE_VARCHAR -> 3;
                    case MysqlType.FIELD_TYPE_NEWDECIMAL -> 2;
                    case TIME2, DATETIME2, TIMESTAMP2 -> 1;
                    default -> 0;
                });
        return new ColumnFormat(ColumnType.JSON, 4, 0, 0, Storage.INDEX_ARRAY);
    }

    private static int within(int value, int least, int most) {
        require(value >= least && value <= most, "a column has an impossible size");
        return value;
    }

    /** The column of a table map that has neither signs nor collations. */
    Column undescribed() {
        return hasCollation() || (hasSign() && type != ColumnType.YEAR)
                ? Column.bare(type, size, scale)
                : new Column(null, type, false, size, scale, 0);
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
        return type == ColumnType.JSON && storage != Storage.INDEX_ARRAY;
    }
}
