package io.drainer.tidb.cluster;

/** PD's timestamps are Unix milliseconds, shifted left, plus a counter. */
public final class Timestamps {
    private static final int LOGICAL_BITS = 18;

    private Timestamps() {}

    /** The first timestamp of that millisecond. */
    public static long ofMillis(long millis) {
        return millis << LOGICAL_BITS;
    }

    public static long millisOf(long timestamp) {
        return timestamp >>> LOGICAL_BITS;
    }
}
