package io.drainer.tidb.pump;

/** Hears what comes from the Pumps, on any thread and under the merge's lock. A Pump is named by its node id. */
public interface PumpObserver {
    PumpObserver NONE = new PumpObserver() {};

    default void received(String pump, long commitTs, int bytes) {}

    /** So many of the Pump's binlogs now wait for the merge. */
    default void queued(String pump, int binlogs) {}

    /** A binlog, or a mere heartbeat, came after a later one had been given out. */
    default void outOfOrder() {}
}
