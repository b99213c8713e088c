package io.drainer.mysql.json;

import java.nio.ByteBuffer;
import java.util.Locale;

/** A date or time in a document: a signed number whose bits hold year and month, day, time of day and microseconds. */
record PackedTemporal(boolean isNegative, long seconds, int micros) {
    static final int MOST_HOURS = 838;

    private static final int TIME_OF_DAY_BITS = 17;
    private static final String ZERO = "0000-00-00 00:00:00.000000";

    static PackedTemporal of(byte[] bytes) {
        BinaryJson.require(bytes.length == Long.BYTES, "it has a date or time of the wrong length");
        long packed = BinaryJson.unsigned(ByteBuffer.wrap(bytes), Long.BYTES);
        long magnitude = packed < 0 ? -packed : packed;
        PackedTemporal temporal = new PackedTemporal(packed < 0, magnitude >>> 24, (int) (magnitude & 0xFFFFFF));
        requireInRange(temporal.micros < 1_000_000 && temporal.minute() < 60 && temporal.second() < 60);
        return temporal;
    }

    String date() {
        requireInRange(seconds % (1 << TIME_OF_DAY_BITS) == 0 && micros == 0);
        return day();
    }

    String dateTime() {
        int hour = (int) (seconds >> 12) & 31;
        requireInRange(hour < 24);
        return day() + " " + time(hour);
    }

    /** A document holds a TIMESTAMP as the wall-clock time of its writer, and we have to write it at UTC. */
    String timestamp() {
        String text = dateTime();
        if (!text.equals(ZERO)
                && (text.compareTo("1970-01-01 00:00:01") < 0 || text.compareTo("2038-01-19 03:14:08") > 0)) {
            throw OpaqueSql.unsupported("the TIMESTAMP " + text);
        }
        return text;
    }

    /** The hours of a TIME. */
    int hours() {
        requireInRange(seconds >> 12 <= MOST_HOURS);
        return (int) (seconds >> 12);
    }

    /** The sign, minutes and seconds of this value, with the given hours. */
    String time(int hours) {
        return String.format(
                Locale.ROOT, "%s%02d:%02d:%02d.%06d", isNegative ? "-" : "", hours, minute(), second(), micros);
    }

    private String day() {
        long days = seconds >> TIME_OF_DAY_BITS;
        long months = days >> 5;
        // A year has 13 months, because the month can be zero.
        requireInRange(!isNegative && months / 13 <= 9999);
        return String.format(Locale.ROOT, "%04d-%02d-%02d", months / 13, months % 13, days & 31);
    }

    private long minute() {
        return (seconds >> 6) & 63;
    }

    private long second() {
        return seconds & 63;
    }

    private static void requireInRange(boolean condition) {
        BinaryJson.require(condition, "it has a date or time out of range");
    }
}
