package io.drainer.it.history;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.TableSink;
import java.util.Map;

/** The downstream of one history and its checkpoint store, with a database that is empty at first. */
public interface HistoryDownstream extends Link {
    /** The same on the upstream. It also prefixes the node-ids. */
    String database();

    /** The sink of a new process, whose threads wait through this baton. */
    TableSink newSink(Baton baton);

    /** Whether a call that has to wait for a lock keeps the baton meanwhile. */
    boolean blocksForReal();

    /** The store as the nodes reach it. If it joins transactions, it shares the downstream's outages. */
    CheckpointStore store();

    /** The same store, reached past every fault. */
    CheckpointStore observedStore();

    /** The committed rows of each table, as {@code n} by {@code id}. */
    Map<TableName, Map<Integer, Long>> tables();
}
