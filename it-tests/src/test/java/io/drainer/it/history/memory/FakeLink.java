package io.drainer.it.history.memory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.history.Link;
import io.drainer.model.error.OutageException;

/** A network in which a connection is a number, and dies when the number goes out of date. */
class FakeLink implements Link {
    private boolean reachable = true;
    private int generation;

    @Override
    public void setReachable(boolean reachable) {
        this.reachable = reachable;
        cut();
    }

    @Override
    public void cut() {
        generation++;
    }

    final boolean isReachable() {
        return reachable;
    }

    /** Returns the new connection. */
    @CanIgnoreReturnValue
    final int dial() {
        if (!reachable) {
            throw new OutageException("connection refused", null);
        }
        return generation;
    }

    final boolean isAlive(int connection) {
        return reachable && connection == generation;
    }
}
