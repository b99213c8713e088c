package io.drainer.mysql.codec;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Prints fixed-width numbers, dates and times, without the cost of a formatter. */
public final class Digits {
    private static final long[] POWERS_OF_TEN = {
        1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };

    private Digits() {}

    /** Appends exactly {@code digits} digits, from one to nine. */
    @CanIgnoreReturnValue
    public static StringBuilder append(StringBuilder text, long value, int digits) {
        require(value >= 0 && value < POWERS_OF_TEN[digits], "a value has more digits than its type allows");
        for (int place = digits - 1; place > 0 && value < POWERS_OF_TEN[place]; place--) {
            text.append('0');
        }
        return text.append(value);
    }

    public static StringBuilder date(long year, long month, long day) {
        StringBuilder text = new StringBuilder(26);
        append(text, year, 4).append('-');
        append(text, month, 2).append('-');
        return append(text, day, 2);
    }

    public static void appendClock(StringBuilder text, long hours, long minutes, long seconds) {
        append(text, hours, hours < 100 ? 2 : 3).append(':');
        append(text, minutes, 2).append(':');
        append(text, seconds, 2);
    }
}
