package io.drainer.tidb.cluster;

import com.google.common.base.Ascii;

/**
 * What a Pump or a drainer publishes about itself.
 *
 * @param host the {@code host:port} that it serves
 * @param maxCommitTs the last commit ts that a Pump holds, or a drainer's checkpoint
 */
public record Registration(String nodeId, String host, State state, long maxCommitTs) {
    /** A node goes from pausing to paused and may come back, or from closing to offline for good. */
    public enum State {
        ONLINE,
        PAUSING,
        PAUSED,
        CLOSING,
        OFFLINE;

        /** As the registry spells it. */
        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }
}
