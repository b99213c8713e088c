package io.drainer.spi.copy;

import io.drainer.model.Progress;
import io.drainer.model.table.ListedTable;
import io.drainer.spi.ContentionException;
import java.util.List;

/** One worker's connections to the upstream, which hold one snapshot at a time. After any failure they are spent. */
public interface Snapshots extends AutoCloseable {
    /** Refuses a server that is behind the node, since a copy from there would miss changes. */
    Snapshot begin(List<ListedTable> tables, Progress node);

    /** Lets go of the snapshot's tables. If this throws a {@link ContentionException}, what was read is not to be trusted. */
    void end();

    /** Drops the connections, and with them all locks, from any thread. A read in progress fails with an outage. */
    @Override
    void close();
}
