package io.drainer.spi;

import io.drainer.checkpoint.NodeId;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.state.MarkStore;

/** A downstream with tables, to which a node applies changes and into which it copies. */
public non-sealed interface TableSink extends Downstream, MarkStore {
    /** How many further connections a node may have for a copy. */
    int COPY_SLOTS = 4;

    /** How many connections a node may have for applying. */
    int MAX_LANES = 64;

    @Override
    TableConnection connect(NodeId node);

    /** Opens a further connection, for a copy. It ends the one before it in its slot, and is ended by the next {@link #connect}. */
    TableConnection connectForCopy(NodeId node, int slot);

    /** Opens a connection through which a copy looks at the tables that are there. */
    TargetCatalog catalog();
}
