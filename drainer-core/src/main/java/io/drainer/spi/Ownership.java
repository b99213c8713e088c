package io.drainer.spi;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import java.util.function.Function;

/**
 * This process's hold on a node-id.
 *
 * @param owner this process, as it named itself to the store
 */
public record Ownership(CheckpointStore store, Lease lease, String owner) {
    /**
     * Connects, if we own the node. That is checked before, because connecting ends the connection of whoever owns it now;
     * and after, because only then can no successor take over without ending ours.
     */
    public <C extends DownstreamConnection> C connect(Function<NodeId, C> downstream) {
        require();
        C connection = downstream.apply(lease.node());
        try {
            require();
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * What to throw once a failure has ended the connection. If the store has refused a save although the node is still
     * ours, then an earlier save that seemed lost has arrived after all, and a new connection can go on from it. And rows
     * that are in the way of a copy may be those of a successor, which nobody must be advised to remove.
     */
    public RuntimeException explain(RuntimeException failure) {
        if (failure instanceof StoreException.Fenced) {
            require();
            return new OutageException("the checkpoint changed while it was being saved", failure);
        }
        if (failure instanceof DrainerException refusal && refusal.code() == ErrorCode.TABLE_NOT_EMPTY) {
            require();
        }
        return failure;
    }

    /** By name too, since a store that was restored gives its epochs out a second time. */
    private void require() {
        if (store.node(lease.node())
                .filter(record -> record.epoch() == lease.epoch())
                .filter(record -> record.owner().equals(owner) || record.owner().equals(Backends.UNKNOWN_OWNER))
                .isEmpty()) {
            throw new StoreException.Fenced(lease.node(), lease.epoch());
        }
    }
}
