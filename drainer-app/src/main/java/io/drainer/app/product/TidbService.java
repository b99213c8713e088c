package io.drainer.app.product;

import io.drainer.tidb.TidbSource;
import java.time.Duration;

/**
 * What a TiDB upstream needs of the node's port.
 *
 * @param syncedAfter how long only heartbeats must come before the node counts as synced
 */
public record TidbService(TidbSource source, Duration syncedAfter) {}
