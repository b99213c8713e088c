package io.drainer.tidb.row;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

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
        return appendDate(new StringBuilder(10), packed).toString();
    }

    static String dateTime(long packed, int digits) {
        long hour = (packed >>> 36) & 31;
        Malformed.unless(hour < 24, "a time of day is out of range");
        return appendTime(appendDate(new StringBuilder(26), packed).append(' '), hour, packed, digits);
    }

    static String time(long nanos, int digits) {
        long packed = packDuration(nanos);
        long magnitude = Math.abs(packed);
        return appendTime(new StringBuilder(packed < 0 ? "-" : ""), magnitude >>> 36, magnitude, digits);
    }

    private static long magnitudeInMicros(long nanos) {
        long micros = Math.abs(nanos / 1000);
        Malformed.unless(micros / MICROS_PER_SECOND <= MAX_TIME_SECONDS, "a duration is out of range");
        return micros;
    }

    private static StringBuilder appendDate(StringBuilder text, long packed) {
        long months = packed >>> 46;
        Malformed.unless(months / 13 <= 9999, "a year is out of range");
        pad(text, months / 13, 4).append('-');
        pad(text, months % 13, 2).append('-');
        return pad(text, (packed >>> 41) & 31, 2);
    }

    private static String appendTime(StringBuilder text, long hour, long packed, int digits) {
        long minute = (packed >>> 30) & 63;
        long second = (packed >>> 24) & 63;
        long micros = packed & 0xffffff;
        Malformed.unless(minute < 60 && second < 60 && micros < MICROS_PER_SECOND, "a time of day is out of range");
        pad(text, hour, 2).append(':');
        pad(text, minute, 2).append(':');
        pad(text, second, 2);
        if (digits > 0) {
            pad(text.append('.'), micros, 6).setLength(text.length() - 6 + Math.min(digits, 6));
        }
        return text.toString();
    }

    @CanIgnoreReturnValue
    private static StringBuilder pad(StringBuilder text, long number, int width) {
        long limit = 10;
        for (int i = 1; i < width; i++, limit *= 10) {
            if (number < limit) {
                text.append('0');
            }
        }
        return text.append(number);
    }
}
