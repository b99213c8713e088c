package io.drainer.tidb.cluster;

import io.drainer.model.error.OutageException;

/**
 * What a Pump publishes about itself.
 *
 * @param host the {@code host:port} that it serves
 * @param maxCommitTs the last commit ts that it holds
 */
public record Pump(String nodeId, String host, Registry.State state, long maxCommitTs) {
    public boolean isOffline() {
        return state == Registry.State.OFFLINE;
    }

    /** For a Pump that does not answer: a pause is the better explanation. */
    public void requireNotPaused() {
        if (state == Registry.State.PAUSED) {
            throw new OutageException(this + " is paused, and may hold binlogs that come next", null);
        }
    }

    @Override
    public String toString() {
        return "Pump %s at %s".formatted(nodeId, host);
    }
}
