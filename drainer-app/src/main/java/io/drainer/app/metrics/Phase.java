package io.drainer.app.metrics;

import com.google.common.base.Ascii;
import io.drainer.engine.node.health.Health;

/** What a live process is doing. */
public enum Phase {
    /** It has not read its checkpoint yet. */
    STARTING,
    /** It waits for the node's owner to go. */
    STANDBY,
    COPYING,
    RUNNING,
    /** An outage holds it up. */
    WAITING;

    public static Phase of(Health health, boolean standby) {
        // With the store down nobody may be running the node, and an alert must not take that for standing by.
        if (standby && health.epoch() == 0 && health.report().error() == null) {
            return STANDBY;
        }
        return switch (health.report().state()) {
            case COPYING -> health.report().error() == null ? COPYING : WAITING;
            case WAITING -> WAITING;
            case RUNNING, STOPPED, FAILED -> health.checkpoint() == null ? STARTING : RUNNING;
        };
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(name());
    }
}
