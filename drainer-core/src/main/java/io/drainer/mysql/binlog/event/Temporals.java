package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.model.ColumnType;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.Digits;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Reads dates and times into the text that MySQL prints. Fields are copied, not validated, as MySQL stores any. */
final class Temporals {
    private Temporals() {}

    static String date(ByteReader row) {
        long packed = row.littleEndian(3);
        return Digits.date(packed >> 9, packed >> 5 & 15, packed & 31).toString();
    }

    /** One signed number, fraction included, with an offset that makes it sort as bytes. */
    static String time(ByteReader row, int scale) {
        int fractionBits = 8 * fractionBytes(scale);
        long signed = row.bigEndian(3 + fractionBytes(scale)) - (0x80_0000L << fractionBits);
        long clock = Math.abs(signed) >> fractionBits;
        StringBuilder text = new StringBuilder(signed < 0 ? "-" : "");
        Digits.appendClock(text, clock >> 12, clock >> 6 & 63, clock & 63);
        return withFraction(text, Math.abs(signed) & ((1L << fractionBits) - 1), scale);
    }

    static String dateTime(ByteReader row, int scale) {
        long packed = row.bigEndian(5) - 0x80_0000_0000L;
        long months = packed >> 22;
        StringBuilder text =
                Digits.date(months / 13, months % 13, packed >> 17 & 31).append(' ');
        Digits.appendClock(text, packed >> 12 & 31, packed >> 6 & 63, packed & 63);
        return withFraction(text, row.bigEndian(fractionBytes(scale)), scale);
    }

    static String timestamp(ByteReader row, int scale) {
        long seconds = row.bigEndian(4);
        return timestamp(seconds, row.bigEndian(fractionBytes(scale)), scale);
    }

    /** MariaDB stores the fractions of the first second of 1970, so only a zero in both is the zero date. */
    private static String timestamp(long seconds, long fraction, int scale) {
        LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        StringBuilder text = seconds == 0 && fraction == 0
                ? Digits.date(0, 0, 0)
                : Digits.date(utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth());
        Digits.appendClock(text.append(' '), utc.getHour(), utc.getMinute(), seconds % 60);
        return withFraction(text, fraction, scale);
    }

    /** Before MySQL 5.6.4 a TIMESTAMP was its seconds, and a TIME or a DATETIME the number that its digits spell. */
    static String inOldFormat(ColumnType type, long stored) {
        if (type == ColumnType.TIMESTAMP) {
            return timestamp(stored, 0, 0);
        }
        long clock;
        StringBuilder text;
        if (type == ColumnType.TIME) {
            long signed = stored << 40 >> 40;
            clock = Math.abs(signed);
            text = new StringBuilder(signed < 0 ? "-" : "");
        } else {
            require(stored >= 0 && stored <= 9999_12_31_23_59_59L, "a DATETIME is out of range");
            long date = stored / 1_00_00_00;
            clock = stored % 1_00_00_00;
            text = Digits.date(date / 1_00_00, date / 100 % 100, date % 100).append(' ');
        }
        Digits.appendClock(text, clock / 1_00_00, clock / 100 % 100, clock % 100);
        return text.toString();
    }

    /** A byte holds two digits, so an odd scale is stored with a zero behind it. */
    private static int fractionBytes(int scale) {
        return (scale + 1) / 2;
    }

    private static String withFraction(StringBuilder text, long stored, int scale) {
        if (scale > 0) {
            Digits.append(text.append('.'), scale % 2 == 0 ? stored : stored / 10, scale);
        }
        return text.toString();
    }
}
