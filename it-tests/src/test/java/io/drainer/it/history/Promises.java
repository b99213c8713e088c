package io.drainer.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.state.CopyState;
import io.drainer.state.ResumeState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The invariants, checked from outside the nodes each time that a process has acted. */
final class Promises {
    private record NodeView(long epoch, @Nullable Checkpoint checkpoint) {}

    private record View(
            Map<NodeId, NodeView> nodes, Map<TableName, NodeId> claims, Map<TableName, Map<Integer, Long>> tables) {}

    private final HistoryDownstream downstream;
    private final Timeline timeline;
    private final Map<NodeId, List<TableName>> wanted;
    private final boolean joined;
    private final Tally tally;
    private View last;

    Promises(HistoryDownstream downstream, Timeline timeline, Map<NodeId, List<TableName>> wanted, Tally tally) {
        this.downstream = downstream;
        this.timeline = timeline;
        this.wanted = wanted;
        this.joined = downstream.store().joinsTransactions();
        this.tally = tally;
        this.last = look();
    }

    private View look() {
        CheckpointStore store = downstream.observedStore();
        Map<NodeId, NodeView> nodes = Maps.toMap(
                wanted.keySet(),
                node -> new NodeView(
                        store.node(node).map(NodeRecord::epoch).orElse(0L),
                        store.checkpoint(node).orElse(null)));
        return new View(nodes, Map.copyOf(Maps.filterValues(store.claims(), wanted::containsKey)), downstream.tables());
    }

    long epoch(NodeId node) {
        return last.nodes().get(node).epoch();
    }

    Optional<Position> position(NodeId node) {
        return Optional.ofNullable(last.nodes().get(node).checkpoint()).map(Checkpoint::position);
    }

    CopyState copy(NodeId node) {
        return copyIn(node, last);
    }

    private static CopyState copyIn(NodeId node, View view) {
        Checkpoint checkpoint = view.nodes().get(node).checkpoint();
        return checkpoint == null
                ? CopyState.NONE
                : ResumeState.of(node, checkpoint).copy();
    }

    /**
     * Blames all that has changed since the last check on one process.
     *
     * @param lease what it holds or once held; null if it has yet to take the node
     */
    void checkAfter(NodeId actor, @Nullable Lease lease) {
        View now = look();
        if (!now.equals(last)) {
            if (lease != null && lease.epoch() < epoch(actor)) {
                requireReplacedOwnerWroteNothing(actor, now);
            }
            requireOthersUntouched(actor, now);
            requireCheckpointNotBack(actor, now);
            wanted.keySet().forEach(node -> requireTablesAtCheckpoint(node, now));
            countCopying(actor, now);
            last = now;
        }
    }

    private void countCopying(NodeId actor, View now) {
        CopyState before = copy(actor);
        CopyState after = copyIn(actor, now);
        if (after.ahead().keySet().stream().anyMatch(now.tables()::containsKey)) {
            tally.count(Tally.Event.TABLE_AHEAD_OF_THE_STREAM);
        }
        if (after.pending().stream().anyMatch(now.tables()::containsKey)) {
            tally.count(Tally.Event.TABLE_LEFT_UNFINISHED);
        }
        if (before.isUnderWay() && !before.pending().containsAll(after.pending())) {
            tally.count(Tally.Event.TABLE_JOINED_A_RUNNING_COPY);
        }
    }

    private void requireReplacedOwnerWroteNothing(NodeId actor, View now) {
        // A store that cannot join the transaction cannot fence a commit that its window has announced already.
        Checkpoint checkpoint = last.nodes().get(actor).checkpoint();
        boolean announced = !joined
                && checkpoint != null
                && ResumeState.of(actor, checkpoint).replay() != null;
        assertThat(announced ? new View(now.nodes(), now.claims(), last.tables()) : now)
                .as("ONE WRITER: a replaced process of %s writes nothing", actor)
                .isEqualTo(last);
    }

    private void requireOthersUntouched(NodeId actor, View now) {
        for (NodeId node : wanted.keySet()) {
            require(
                    node.equals(actor)
                            || now.nodes().get(node).equals(last.nodes().get(node)),
                    () -> "OWN ROW: %s changed the row of %s".formatted(actor, node));
        }
        last.claims()
                .forEach((table, holder) -> require(
                        holder.equals(actor) || holder.equals(now.claims().get(table)),
                        () -> "OWN TABLES: %s took the claim of %s on %s".formatted(actor, holder, table)));
        for (TableName table : Sets.union(last.tables().keySet(), now.tables().keySet())) {
            require(
                    Objects.equals(last.tables().get(table), now.tables().get(table))
                            || actor.equals(last.claims().get(table))
                            || actor.equals(now.claims().get(table)),
                    () -> "OWN TABLES: %s changed %s, which is claimed by %s"
                            .formatted(actor, table, now.claims().get(table)));
        }
    }

    private void requireCheckpointNotBack(NodeId actor, View now) {
        Checkpoint after = now.nodes().get(actor).checkpoint();
        position(actor).ifPresent(before -> {
            require(
                    after != null && after.position().covers(before),
                    () -> "NEVER BACK: the checkpoint of %s went from %s to %s".formatted(actor, before, after));
            if (!after.position().equals(before)) {
                tally.count(Tally.Event.CHECKPOINT_MOVED);
            }
        });
        if (after != null && !after.equals(last.nodes().get(actor).checkpoint())) {
            ResumeState state = ResumeState.of(actor, after);
            if (state.replay() != null) {
                tally.count(Tally.Event.REPLAY_WINDOW_LEFT_OPEN);
            }
            if (state.intent() != null) {
                tally.count(Tally.Event.DDL_LEFT_UNFINISHED);
            }
        }
    }

    private void requireTablesAtCheckpoint(NodeId node, View now) {
        Checkpoint checkpoint = now.nodes().get(node).checkpoint();
        int applied = checkpoint == null ? 0 : timeline.transactionsIn(checkpoint.position());
        CopyState copy = copyIn(node, now);
        // Nothing is promised of a table that is still to be copied, and one that has been stands at its snapshot.
        for (TableName table :
                Iterables.filter(wanted.get(node), name -> !copy.pending().contains(name))) {
            Position snapshot = copy.ahead().get(table);
            NodeId holder = now.claims().get(table);
            // A table that another node holds must be one that this node has not come to yet.
            Map<Integer, Long> rows =
                    holder == null || holder.equals(node) ? now.tables().get(table) : null;
            Map<Integer, Long> expected =
                    timeline.rowsAfter(snapshot == null ? applied : timeline.transactionsIn(snapshot), table);
            require(
                    Objects.equals(rows, expected)
                            || (checkpoint != null && isInDoubt(ResumeState.of(node, checkpoint), table, rows)),
                    () -> "AT THE CHECKPOINT: for %s, %s holds %s, but held %s upstream after the %d transactions of %s"
                            .formatted(node, table, rows, expected, applied, checkpoint));
        }
    }

    /** Whether the checkpoint itself says that the table may be ahead of it, and by that much. */
    private boolean isInDoubt(ResumeState state, TableName table, @Nullable Map<Integer, Long> rows) {
        if (state.intent() != null) {
            return Objects.equals(
                    rows, timeline.rowsAfter(timeline.numberOf(state.intent().transaction()), table));
        }
        if (joined || state.replay() == null || rows == null) {
            return false;
        }
        // The one commit that is announced has happened whole or not at all, and is never replayed.
        return rows.equals(
                timeline.rowsAfter(timeline.transactionsIn(state.replay().through()), table));
    }

    static void require(boolean holds, Supplier<String> complaint) {
        if (!holds) {
            throw new AssertionError(complaint.get());
        }
    }
}
