package io.drainer.state;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The tables that a node may write. It claims each before the first write, and remembers those that it holds. */
public final class Claims {
    private final CheckpointStore store;
    private final Lease lease;
    private final Set<TableName> held;

    public Claims(CheckpointStore store, Lease lease) {
        this.store = store;
        this.lease = lease;
        this.held = new HashSet<>(heldBy(store, lease.node()));
    }

    public boolean holds(TableName table) {
        return held.contains(table);
    }

    public Set<TableName> held() {
        return ImmutableSet.copyOf(held);
    }

    /** Claims the tables, or stops with the names of their holders. */
    public void require(Set<TableName> tables) {
        try {
            claim(tables);
        } catch (StoreException.Claimed e) {
            throw overlap(lease.node(), e.holders());
        }
    }

    public boolean tryClaim(TableName table) {
        try {
            claim(Set.of(table));
            return true;
        } catch (StoreException.Claimed e) {
            return false;
        }
    }

    private void claim(Set<TableName> tables) {
        if (!held.containsAll(tables)) {
            store.claim(lease, ImmutableSet.copyOf(Sets.difference(tables, held)));
            held.addAll(tables);
        }
    }

    /** Another node's table stands at another position, so a statement cannot take its definition from it. */
    public void requireNotOthers(Set<TableName> tables) {
        if (!held.containsAll(tables)) {
            Map<TableName, NodeId> holders = heldByOthers(store.claims(), lease.node(), tables);
            if (!holders.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.TABLE_CLAIMED,
                        "a statement of node %s refers to another node's table: %s"
                                .formatted(lease.node(), describe(holders)),
                        "let one node replicate both tables; or run the statement downstream by hand and pass over it with `drainer skip`");
            }
        }
    }

    public void release(Set<TableName> tables) {
        if (!tables.isEmpty()) {
            store.release(lease, tables);
            held.removeAll(tables);
        }
    }

    /** The names that a node has claimed. */
    public static Set<TableName> heldBy(CheckpointStore store, NodeId node) {
        return ImmutableSet.copyOf(
                Maps.filterValues(store.claims(), node::equals).keySet());
    }

    /** Refuses tables that a node other than {@code node} has claimed. */
    public static void requireNoOverlap(Map<TableName, NodeId> claims, NodeId node, Set<TableName> tables) {
        Map<TableName, NodeId> holders = heldByOthers(claims, node, tables);
        if (!holders.isEmpty()) {
            throw overlap(node, holders);
        }
    }

    /** Those of the tables that nodes other than {@code node} have claimed. */
    public static Map<TableName, NodeId> heldByOthers(
            Map<TableName, NodeId> claims, NodeId node, Set<TableName> tables) {
        return Maps.filterEntries(
                claims,
                claim -> tables.contains(claim.getKey()) && !claim.getValue().equals(node));
    }

    public static DrainerException overlap(NodeId node, Map<TableName, NodeId> holders) {
        NodeId other = Collections.min(holders.values());
        return new DrainerException(
                ErrorCode.TABLE_CLAIMED,
                "node %s would write tables that another node writes: %s".formatted(node, describe(holders)),
                ("leave them out of this node's filter; or, if this is node %1$s under a new name, set node-id back; or stop node %1$s"
                                + " and hand them over with 'drainer checkpoint release --node-id %1$s TABLE...', and start this node at its position")
                        .formatted(other));
    }

    private static String describe(Map<TableName, NodeId> holders) {
        return Phrases.list(new TreeMap<>(holders)
                .entrySet().stream()
                        .map(claim -> "%s is claimed by node %s".formatted(claim.getKey(), claim.getValue()))
                        .toList());
    }
}
