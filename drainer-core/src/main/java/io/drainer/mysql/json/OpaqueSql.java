package io.drainer.mysql.json;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.PackedTime;
import io.drainer.mysql.server.SqlText;
import java.math.BigInteger;

/** Writes the values that a document holds under an SQL type, as expressions of that very type. */
record OpaqueSql(SqlText sql, TypedColumns columns, JsonDialect dialect) {
    private static final int VARBINARY = 15;
    private static final int BIT = 16;
    private static final int TINYBLOB = 249;
    private static final int MEDIUMBLOB = 250;
    private static final int LONGBLOB = 251;
    private static final int BLOB = 252;
    /** Text from a character set such as utf16, which the server does not convert. */
    static final int WIDE_TEXT = 253;

    static final int BINARY = 254;

    static boolean needsColumn(int fieldType) {
        return switch (fieldType) {
            case OpaqueValue.TIMESTAMP, BIT, BINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
            default -> false;
        };
    }

    void append(OpaqueValue value) {
        if (dialect == JsonDialect.MYSQL_5_7 && needsColumn(value.fieldType())) {
            appendLookalike(value);
            return;
        }
        ByteReader bytes = value.bytes();
        switch (value.fieldType()) {
            case OpaqueValue.DECIMAL -> appendDecimal(value.text());
            case OpaqueValue.DATE -> sql.append("DATE'" + value.text() + "'");
            case OpaqueValue.DATETIME -> sql.append("TIMESTAMP'" + value.text() + "'");
            case OpaqueValue.TIMESTAMP -> appendTimestamp(value.text());
            case OpaqueValue.TIME -> appendTime(value.packedTime());
            case VARBINARY -> sql.append("_binary").appendQuoted(bytes.toArray());
            case BINARY -> appendBytes("BINARY(" + bytes.remaining() + ")", 0xFF, bytes);
            case TINYBLOB -> appendBytes("TINYBLOB", 0xFF, bytes);
            case BLOB -> appendBytes("BLOB", 0xFFFF, bytes);
            case MEDIUMBLOB -> appendBytes("MEDIUMBLOB", 0xFFFFFF, bytes);
            case LONGBLOB -> appendBytes("LONGBLOB", Integer.MAX_VALUE, bytes);
            case BIT -> appendBits(bytes.toArray());
            case WIDE_TEXT -> appendWideText(bytes.toArray());
            default -> throw unsupported("a value of MySQL type " + value.fieldType());
        }
    }

    /** Where no expression has the type, a DATETIME or a string stands in, which every query but JSON_TYPE prints alike. */
    private void appendLookalike(OpaqueValue value) {
        if (value.fieldType() == OpaqueValue.TIMESTAMP) {
            sql.append("TIMESTAMP'" + value.text() + "'");
        } else {
            sql.append("_utf8mb4'" + value.wrappedText() + "'");
        }
    }

    /** Without a point the server would read an integer, and a zero before the point would count as a digit. */
    private void appendDecimal(String text) {
        if (!text.contains(".")) {
            sql.append(text + ".");
        } else {
            sql.append(text.startsWith("0.") ? text.substring(1) : text.replace("-0.", "-."));
        }
    }

    /** A document holds a TIMESTAMP as the wall-clock time of its writer, and we have to write it at UTC. */
    private void appendTimestamp(String text) {
        if (!text.equals("0000-00-00 00:00:00.000000")
                && (text.compareTo("1970-01-01 00:00:01") < 0 || text.compareTo("2038-01-19 03:14:08") > 0)) {
            throw unsupported("the TIMESTAMP " + text);
        }
        columns.append("TIMESTAMP(6)", () -> sql.append("'" + text + "'"));
    }

    /**
     * In MySQL 5.7 and 8, a TIME that enters a document has each full 32 hours counted as 24. The expression finds out
     * whether this server does that, and if so gives it the time that turns into the one we want.
     */
    private void appendTime(long packed) {
        String plain = timeAsJson(packed);
        long hours = Math.abs(packed) / PackedTime.HOUR;
        if (hours < 32) {
            sql.append(plain);
            return;
        }
        String countsRight = "CAST(TIME'32:00:00' AS JSON)<>CAST(TIME'24:00:00' AS JSON)";
        // Eight hours for each of the fewest days that leave under 32 hours.
        long added = 8 * ((hours - 8) / 24);
        if (hours + added <= PackedTime.MOST_HOURS) {
            String inflated = timeAsJson(packed + Long.signum(packed) * added * PackedTime.HOUR);
            sql.append("IF(" + countsRight + "," + plain + "," + inflated + ")");
        } else {
            JsonSql.appendGuarded(
                    sql,
                    dialect,
                    () -> sql.append(countsRight),
                    "this server cannot put a TIME of " + hours + " hours into JSON",
                    () -> sql.append(plain));
        }
    }

    private static String timeAsJson(long packed) {
        return "CAST(TIME'" + PackedTime.time(packed, 6) + "' AS JSON)";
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

    private void appendBytes(String type, int longest, ByteReader bytes) {
        if (bytes.remaining() > longest) {
            throw unsupported("a " + type + " value of " + bytes.remaining() + " bytes");
        }
        columns.append(type, () -> sql.append("_binary").appendQuoted(bytes.toArray()));
    }

    static DrainerException unsupported(String what) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a JSON document holds " + what + ", which no SQL can write",
                "skip the transaction and apply its changes by hand; upstream, store such a value as a JSON string");
    }
}
