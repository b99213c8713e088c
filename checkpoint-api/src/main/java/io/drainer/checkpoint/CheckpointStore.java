package io.drainer.checkpoint;

import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the checkpoints, leases and claims of any number of nodes, for any number of threads and processes.
 *
 * <p>Every write is atomic and, but for a renewal and figures, durable on return. A process that freezes inside a call must not
 * keep another from taking its node over. Reads create nothing. Failures are {@link StoreException}s, and an empty
 * answer means that the store is sure there is nothing: it is never the answer to a failed read.
 *
 * <p>{@code CheckpointStoreContract}, in this module's test jar, tests an implementation. Later versions of this
 * interface add only default methods.
 */
public interface CheckpointStore extends CheckpointWriter, AutoCloseable {
    /** Where the store is, for messages. Holds no secret. */
    String location();

    /** Empty if the node has never saved a checkpoint, or was removed since. */
    Optional<Checkpoint> checkpoint(NodeId node);

    /** The {@linkplain #checkpoint checkpoint}, with the number by which {@link #revise} orders saves. */
    default Optional<Revision> revision(NodeId node) {
        return checkpoint(node).map(checkpoint -> new Revision(0, checkpoint));
    }

    /** Empty if the node was never acquired, or was removed since. */
    Optional<NodeRecord> node(NodeId node);

    /** All nodes, in the order of their ids. */
    List<NodeRecord> nodes();

    /** The claims of all nodes. */
    Map<TableName, NodeId> claims();

    /**
     * Takes a node over, in state {@link NodeState#RUNNING}, with an epoch above every one that it has had, before a
     * removal too. Of several callers that saw the same epoch, one wins. Whether the old owner is alive is the caller's
     * concern.
     *
     * @param seenEpoch the epoch that {@link #node} gave, or 0 if it gave nothing
     * @throws StoreException.Fenced if that is no longer so
     */
    Lease acquire(NodeId node, long seenEpoch, String owner);

    /**
     * Renews the lease and publishes the report; a {@linkplain NodeState#released released} state gives the lease up.
     * Must not wait for a transaction that holds an uncommitted checkpoint.
     *
     * @throws StoreException.Fenced if the lease has ended
     */
    void renew(Lease lease, Report report);

    /**
     * Publishes numbers by name, such as the lanes in use, in place of those before. They are for people, as a report is,
     * and a store keeps them unread. One that does not override this and {@link #figures} keeps none. Must not wait for a
     * transaction that holds an uncommitted checkpoint.
     *
     * @throws StoreException.Fenced if the store keeps figures and the lease has ended
     */
    default void publishFigures(Lease lease, Map<String, Long> figures) {}

    /**
     * What the node's owner last {@linkplain #publishFigures published}. Empty if the last figures are those of another
     * epoch, and also if they are damaged or hidden from the reader, since nothing depends on them.
     *
     * @param epoch the one that {@link #node} gave
     */
    default Map<String, Long> figures(NodeId node, long epoch) {
        return Map.of();
    }

    /**
     * Claims all of the tables or none. Those that the node already holds are fine.
     *
     * @throws StoreException.Claimed if another node holds any
     * @throws StoreException.Fenced if the lease has ended
     */
    void claim(Lease lease, Set<TableName> tables);

    /**
     * Gives up those of the tables that the node holds.
     *
     * @throws StoreException.Fenced if the lease has ended
     */
    void release(Lease lease, Set<TableName> tables);

    /**
     * Forgets the node's checkpoint, record and claims, and ends the lease.
     *
     * @throws StoreException.Fenced if the lease has ended
     */
    void remove(Lease lease);

    /**
     * Throws {@link StoreException.Unavailable} if the store can be read but not written. A standby asks, because an
     * owner that cannot renew its lease is not dead.
     */
    default void requireWritable() {}

    /** Whether the store is in the downstream itself, so that {@link #join} works. */
    default boolean joinsTransactions() {
        return false;
    }

    /**
     * A writer whose saves take part in the open transaction of a connection to the downstream, and do not end it. That
     * connection carries only ASCII statements unchanged, so other text must be sent as hexadecimal literals.
     */
    default CheckpointWriter join(Connection downstream) {
        throw new UnsupportedOperationException(location() + " cannot join a transaction");
    }

    @Override
    void close();
}
