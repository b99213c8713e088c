package io.drainer.mysql.json;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.SqlText;
import java.math.BigInteger;

/** Writes the values that a document holds under an SQL type, as expressions of that very type. */
record OpaqueSql(SqlText sql, TypedColumns columns) {
    static final int TIMESTAMP = 7;
    static final int DATE = 10;
    static final int TIME = 11;
    static final int DATETIME = 12;
    private static final int VARBINARY = 15;
    private static final int BIT = 16;
    static final int DECIMAL = 246;
    private static final int TINYBLOB = 249;
    private static final int MEDIUMBLOB = 250;
    private static final int LONGBLOB = 251;
    private static final int BLOB = 252;
    /** Text from a character set such as utf16, which the server does not convert. */
    private static final int WIDE_TEXT = 253;

    private static final int BINARY = 254;

    static boolean needsColumn(int fieldType) {
        return switch (fieldType) {
            case TIMESTAMP, BIT, BINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
            default -> false;
        };
    }

    void append(int fieldType, byte[] bytes) {
        switch (fieldType) {
            case DECIMAL -> sql.append(PackedDecimal.literal(bytes));
            case DATE -> sql.append("DATE'" + PackedTemporal.of(bytes).date() + "'");
            case DATETIME -> sql.append("TIMESTAMP'" + PackedTemporal.of(bytes).dateTime() + "'");
            case TIMESTAMP ->
                columns.append(
                        "TIMESTAMP(6)",
                        () -> sql.append("'" + PackedTemporal.of(bytes).timestamp() + "'"));
            case TIME -> appendTime(PackedTemporal.of(bytes));
            case VARBINARY -> sql.append("_binary").appendQuoted(bytes);
            case BINARY -> appendBytes("BINARY(" + bytes.length + ")", 0xFF, bytes);
            case TINYBLOB -> appendBytes("TINYBLOB", 0xFF, bytes);
            case BLOB -> appendBytes("BLOB", 0xFFFF, bytes);
            case MEDIUMBLOB -> appendBytes("MEDIUMBLOB", 0xFFFFFF, bytes);
            case LONGBLOB -> appendBytes("LONGBLOB", Integer.MAX_VALUE, bytes);
            case BIT -> appendBits(bytes);
            case WIDE_TEXT -> appendWideText(bytes);
            default -> throw unsupported("a value of MySQL type " + fieldType);
        }
    }

    /**
     * In MySQL 8, a TIME that enters a document has each full 32 hours counted as 24. The expression finds out
     * whether this server does that, and if so gives it the time that turns into the one we want.
     */
    private void appendTime(PackedTemporal time) {
        int hours = time.hours();
        String plain = "CAST(TIME'" + time.time(hours) + "' AS JSON)";
        if (hours < 32) {
            sql.append(plain);
            return;
        }
        String countsRight = "CAST(TIME'32:00:00' AS JSON)<>CAST(TIME'24:00:00' AS JSON)";
        // The fewest days that leave under 32 hours.
        int days = (hours - 8) / 24;
        int inflated = hours + 8 * days;
        if (inflated <= PackedTemporal.MOST_HOURS) {
            sql.append("IF(" + countsRight + "," + plain + ",CAST(TIME'" + time.time(inflated) + "' AS JSON))");
        } else {
            GuardSql.append(
                    sql,
                    () -> sql.append(countsRight),
                    "this server cannot put a TIME of " + hours + " hours into JSON",
                    () -> sql.append(plain));
        }
    }

    private void appendBits(byte[] bytes) {
        if (bytes.length == 0 || bytes.length > Long.BYTES) {
            throw unsupported("a BIT value of " + bytes.length + " bytes");
        }
        columns.append("BIT(" + Byte.SIZE * bytes.length + ")", () -> sql.append(new BigInteger(1, bytes).toString()));
    }

    private void appendWideText(byte[] bytes) {
        if (bytes.length % 2 != 0) {
            throw unsupported("wide text with an odd number of bytes");
        }
        sql.append("_ucs2").appendQuoted(bytes);
    }

    private void appendBytes(String type, int longest, byte[] bytes) {
        if (bytes.length > longest) {
            throw unsupported("a " + type + " value of " + bytes.length + " bytes");
        }
        columns.append(type, () -> sql.append("_binary").appendQuoted(bytes));
    }

    static DrainerException unsupported(String what) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a JSON document holds " + what + ", which no SQL can write",
                "skip the transaction and apply its changes by hand; upstream, store such a value as a JSON string");
    }
}
