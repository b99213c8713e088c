package io.drainer.app.http;

import io.drainer.tidb.Presence;
import io.drainer.tidb.TidbSource;
import java.time.Duration;
import java.util.Optional;

/** This node as the Pumps and binlogctl know it, from the moment at which its port is set up. */
record ClusterMember(TidbSource source, Presence presence, Duration syncedAfter) {
    /** Returns the Go drainer's words for a refusal, unless the node is now on its way to pause or to leave. */
    Optional<String> begin(String action) {
        boolean begun = action.equals("pause") ? presence.pause() : presence.leave();
        return begun
                ? Optional.empty()
                : Optional.of("this pump's state is %s, apply %s failed!".formatted(presence.state(), action));
    }
}
