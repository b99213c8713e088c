package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.binlog.event.MalformedEventException.require;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Prints fixed-width numbers, without the cost of a formatter. */
final class Digits {
    private static final long[] POWERS_OF_TEN = {
        1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };

    private Digits() {}

    /** Appends exactly {@code digits} digits, from one to nine. */
    @CanIgnoreReturnValue
    static StringBuilder append(StringBuilder text, long value, int digits) {
        require(value >= 0 && value < POWERS_OF_TEN[digits], "a value has more digits than its type allows");
        for (int place = digits - 1; place > 0 && value < POWERS_OF_TEN[place]; place--) {
            text.append('0');
        }
        return text.append(value);
    }
}
