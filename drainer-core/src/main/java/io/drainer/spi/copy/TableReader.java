package io.drainer.spi.copy;

import io.drainer.spi.verify.UpstreamVerifySession;

/**
 * The tables of an upstream as they are now, where a source has only their changes. Creating one contacts nothing. Whatever
 * it opens may throw a {@link ContentionException}.
 */
public interface TableReader {
    /** Whether the configured start has a node with no checkpoint begin by copying all its tables. */
    boolean copiesAtFirstStart();

    UpstreamCatalog catalog();

    /** Opens the connections of one worker. */
    Snapshots snapshots();

    /** Opens a session for a comparison. */
    UpstreamVerifySession verifySession();

    /** Whether the failure comes of a connection that a server of this kind refused because it has too many. */
    boolean lacksConnections(Throwable failure);
}
