package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;

/** The rows that nodes commit in a downstream beside those that they apply, such as checkpoints. They name the node's upstream. */
public interface Bookkeeping {
    boolean isKeptIn(TableName table);

    /** Whether these rows, of such a table, say that their transaction was brought from this upstream. */
    boolean namesUpstream(Entry.Rows rows, String upstreamId);
}
