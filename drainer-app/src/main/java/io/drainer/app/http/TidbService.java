package io.drainer.app.http;

import io.drainer.tidb.Presence;
import io.drainer.tidb.TidbSource;
import java.time.Duration;

/**
 * What a TiDB upstream needs of the node's port.
 *
 * @param syncedAfter how long only heartbeats must come before the node counts as synced
 */
public record TidbService(TidbSource source, Duration syncedAfter) {
    /** This node as the Pumps and binlogctl know it, from the moment at which its port is set up. */
    record Member(TidbSource source, Presence presence, Duration syncedAfter) {}
}
