package io.drainer.tidb.row;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.mysql.codec.Digits;

/** Prints dates and times as MySQL does. No calendar is involved, so zero and impossible dates pass unchanged. */
final class TemporalCodec {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MAX_TIME_SECONDS = 839 * 3600 - 1;

    private TemporalCodec() {}

    /** The packed form that TiDB's rows and MySQL's JSON share. A duration is packed with its hours and no date. */
    static long pack(long year, long month, long day, long hour, long minute, long second, long micros) {
        long date = ((year * 13 + month) << 5) | day;
        return (date << 41) | (hour << 36) | (minute << 30) | (second << 24) | micros;
    }

    static long packDuration(long nanos) {
        long micros = magnitudeInMicros(nanos);
        long seconds = micros / MICROS_PER_SECOND;
        return Long.signum(nanos)
                * pack(0, 0, 0, seconds / 3600, seconds / 60 % 60, seconds % 60, micros % MICROS_PER_SECOND);
    }

    static String date(long packed) {
        return day(packed).toString();
    }

    static String dateTime(long packed, int digits) {
        long hour = (packed >>> 36) & 31;
        require(hour < 24, "a time of day is out of range");
        return appendTime(day(packed).append(' '), hour, packed, digits);
    }

    static String time(long nanos, int digits) {
        long packed = packDuration(nanos);
        long magnitude = Math.abs(packed);
        return appendTime(new StringBuilder(packed < 0 ? "-" : ""), magnitude >>> 36, magnitude, digits);
    }

    private static long magnitudeInMicros(long nanos) {
        long micros = Math.abs(nanos / 1000);
        require(micros / MICROS_PER_SECOND <= MAX_TIME_SECONDS, "a duration is out of range");
        return micros;
    }

    private static StringBuilder day(long packed) {
        long months = packed >>> 46;
        require(months / 13 <= 9999, "a year is out of range");
        return Digits.date(months / 13, months % 13, (packed >>> 41) & 31);
    }

    private static String appendTime(StringBuilder text, long hour, long packed, int digits) {
        long minute = (packed >>> 30) & 63;
        long second = (packed >>> 24) & 63;
        long micros = packed & 0xffffff;
        require(minute < 60 && second < 60 && micros < MICROS_PER_SECOND, "a time of day is out of range");
        Digits.appendClock(text, hour, minute, second);
        if (digits > 0) {
            Digits.append(text.append('.'), micros, 6).setLength(text.length() - 6 + Math.min(digits, 6));
        }
        return text.toString();
    }
}
