package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.spi.copy.Snapshots;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.spi.verify.VerifySession;
import java.util.List;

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
    VerifySession verifySession();

    /** Statements like those of the change stream that drop the table or view of this name, if there is one. */
    List<Entry.Sql> removal(TableName name);

    /** Whether the failure comes of a connection that a server of this family, on either side, refused because it has too many. */
    boolean lacksConnections(Throwable failure);
}
