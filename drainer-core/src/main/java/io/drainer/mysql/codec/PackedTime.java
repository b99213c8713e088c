package io.drainer.mysql.codec;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.Strings;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A date or time as the signed number that JSON documents and TiDB's rows hold. From the top, its bits are the year and
 * month, the day, the hour, the minute, the second and the microseconds. A TIME has no date, and more bits for its hours.
 * No calendar is involved, so zero and impossible dates pass unchanged.
 */
public final class PackedTime {
    public static final int MOST_HOURS = 838;
    /** One hour, as a packed number. */
    public static final long HOUR = 1L << 36;

    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final Pattern DATE_TIME = Pattern.compile("(\\d{4})-(\\d\\d?)-(\\d\\d?)(?: ([012]?\\d:.*))?");
    private static final Pattern TIME = Pattern.compile("(-?)(\\d{1,3}):([0-5]?\\d):([0-5]?\\d)(?:\\.(\\d{1,6}))?");

    private PackedTime() {}

    /** A year has 13 months, because the month can be zero. */
    public static long ofDate(long year, long month, long day) {
        require(month <= 12 && day <= 31, "a date is out of range");
        return (year * 13 + month) << 46 | day << 41;
    }

    public static long ofNanos(long nanos) {
        long micros = Math.abs(nanos / 1000);
        long seconds = micros / MICROS_PER_SECOND;
        require(seconds / 3600 <= MOST_HOURS, "a duration is out of range");
        return Long.signum(nanos)
                * ofClock(seconds / 3600, seconds / 60 % 60, seconds % 60, micros % MICROS_PER_SECOND);
    }

    /** Reads a date, which a time of day may follow. */
    public static long parseDateTime(String text) {
        Matcher parts = DATE_TIME.matcher(text);
        require(parts.matches(), "a date is malformed");
        long clock = parts.group(4) == null ? 0 : parseTime(parts.group(4));
        return ofDate(number(parts, 1), number(parts, 2), number(parts, 3)) | clock;
    }

    public static long parseTime(String text) {
        Matcher parts = TIME.matcher(text);
        require(parts.matches(), "a time is malformed");
        long micros = Long.parseLong(Strings.padEnd(Strings.nullToEmpty(parts.group(5)), 6, '0'));
        long magnitude = ofClock(number(parts, 2), number(parts, 3), number(parts, 4), micros);
        return parts.group(1).isEmpty() ? magnitude : -magnitude;
    }

    public static String date(long packed) {
        return day(packed).toString();
    }

    /** With so many digits of the fraction. */
    public static String dateTime(long packed, int digits) {
        return withClock(day(packed).append(' '), packed & (32 * HOUR - 1), 23, digits);
    }

    /** With so many digits of the fraction. */
    public static String time(long packed, int digits) {
        return withClock(new StringBuilder(packed < 0 ? "-" : ""), Math.abs(packed), MOST_HOURS, digits);
    }

    private static long ofClock(long hours, long minutes, long seconds, long micros) {
        return hours * HOUR | minutes << 30 | seconds << 24 | micros;
    }

    private static long number(Matcher parts, int group) {
        return Long.parseLong(parts.group(group));
    }

    private static StringBuilder day(long packed) {
        long months = packed >>> 46;
        require(months / 13 <= 9999, "a year is out of range");
        return Digits.date(months / 13, months % 13, packed >>> 41 & 31);
    }

    private static String withClock(StringBuilder text, long clock, int mostHours, int digits) {
        long hours = clock >>> 36;
        long minutes = clock >>> 30 & 63;
        long seconds = clock >>> 24 & 63;
        long micros = clock & 0xFF_FFFF;
        require(
                hours <= mostHours && minutes < 60 && seconds < 60 && micros < MICROS_PER_SECOND,
                "a time is out of range");
        Digits.appendClock(text, hours, minutes, seconds);
        if (digits > 0) {
            Digits.append(text.append('.'), micros, 6).setLength(text.length() - 6 + Math.min(digits, 6));
        }
        return text.toString();
    }
}
