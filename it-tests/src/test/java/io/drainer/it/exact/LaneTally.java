package io.drainer.it.exact;

import io.drainer.engine.apply.ApplyListener;

/** What an applier has told of its lanes. */
final class LaneTally implements ApplyListener {
    private int open;
    private int most;
    private int sessions;
    private int fallbacks;

    @Override
    public synchronized void lanesInUse(int lanes) {
        sessions += open == 0 && lanes > 0 ? 1 : 0;
        open = lanes;
        most = Math.max(most, lanes);
    }

    @Override
    public synchronized void fellBack() {
        fallbacks++;
    }

    synchronized int open() {
        return open;
    }

    synchronized int most() {
        return most;
    }

    /** More than one shows a failure. Going on with one lane would otherwise hide a change that ran too early. */
    synchronized int sessions() {
        return sessions;
    }

    synchronized int fallbacks() {
        return fallbacks;
    }
}
