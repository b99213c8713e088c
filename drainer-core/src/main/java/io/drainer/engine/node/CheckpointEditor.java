package io.drainer.engine.node;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.StoreException;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.copy.Copier;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.state.Claims;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a stopped node's checkpoint or claims. It takes the node-id like any other owner, so it is refused beside a
 * live one and fences a frozen one. Only {@link #recopy} contacts the upstream.
 */
public record CheckpointEditor(NodeParts node) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointEditor.class);

    /**
     * Stores a position, which the next run checks against whatever upstream it then finds, and binds the node to.
     *
     * @return the old checkpoint
     */
    public Optional<Checkpoint> set(Position position) {
        ResumeState stated = ResumeState.at(Progress.at("", position));
        return replace(old -> old.flatMap(this::readable)
                .map(state -> stated.withDatabaseDefaults(state.databaseDefaults())
                        .withCopy(state.copy().atStatedPosition()))
                .orElse(stated));
    }

    /** Has the next run pass over one transaction, and returns the state before. */
    public ResumeState skip(Position transaction) {
        return amend(this::asMarked, state -> {
            Position position = state.progress().position();
            if (transaction.getClass() != position.getClass() || position.covers(transaction)) {
                throw new DrainerException(
                        ErrorCode.CHECK_FAILED,
                        "%s is not a transaction still to come for node %s, which stands at %s"
                                .formatted(transaction, node.id(), position),
                        "take the position from the error that 'drainer status' shows");
            }
            return state.withSkips(
                    state.skips().plus(transaction, node.clock().instant().truncatedTo(ChronoUnit.MILLIS), position));
        });
    }

    /**
     * Has the next run copy these tables again, and the routines of these databases. It refuses a table that has rows and is
     * not the node's, or whose rows an event filter may have kept.
     */
    public void recopy(Copier copier, Set<TableName> tables, Set<TableName> databases, boolean keepDefinitions) {
        amend(node.marker()::reconcile, state -> {
            Map<TableName, NodeId> claims = node.store().claims();
            Claims.requireNoOverlap(claims, node.id(), tables);
            copier.requireEmpty(Sets.difference(tables, claims.keySet()));
            copier.requireReplaceable(tables);
            return state.withCopy(state.copy()
                    .restarting(Sets.union(tables, databases))
                    .keeping(keepDefinitions ? tables : Set.of()));
        });
    }

    /** Changes what {@code actual} makes of the stored state, and returns the state before the change. */
    @CanIgnoreReturnValue
    private ResumeState amend(UnaryOperator<ResumeState> actual, UnaryOperator<ResumeState> change) {
        // Tried first, because taking the node-id clears the error that it stopped with.
        ResumeState before = actual.apply(StartFinder.stored(node).orElseThrow(this::unknownNode));
        var unused = change.apply(before);
        Function<Optional<Checkpoint>, ResumeState> amended =
                old -> change.apply(actual.apply(ResumeState.of(node.id(), old.orElseThrow(this::unknownNode))));
        asOwner(true, lease -> save(lease, amended));
        return before;
    }

    /** The refusal for a node that the store knows nothing of. */
    public DrainerException unknownNode() {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "node %s has no checkpoint in %s"
                        .formatted(node.id(), node.store().location()),
                "see the known nodes with 'drainer status'");
    }

    /** Stores what {@code change} makes of the old checkpoint, and returns that. What the node had received is void. */
    public Optional<Checkpoint> replace(Function<Optional<Checkpoint>, ResumeState> change) {
        return asOwner(false, lease -> save(lease, change));
    }

    private Optional<Checkpoint> save(Lease lease, Function<Optional<Checkpoint>, ResumeState> change) {
        Optional<Checkpoint> old = Journal.rewrite(node.store(), lease, change);
        node.folder().recordBackend(node.backend());
        return old;
    }

    /** Empty if the checkpoint is damaged. */
    public Optional<ResumeState> readable(Checkpoint old) {
        try {
            return Optional.of(ResumeState.of(node.id(), old));
        } catch (DrainerException damaged) {
            return Optional.empty();
        }
    }

    /** Gives up the claims that {@code chosen} selects, and returns them. */
    public Set<TableName> release(Predicate<TableName> chosen) {
        return asOwner(true, lease -> {
            Set<TableName> tables =
                    ImmutableSortedSet.copyOf(Sets.filter(Claims.heldBy(node.store(), node.id()), chosen::test));
            node.store().release(lease, tables);
            return tables;
        });
    }

    /** Forgets the node, in the store, the downstream and data-dir, and returns its last position if that could be read. */
    public Optional<Position> remove() {
        Lease lease = take(new Takeover(node, false, false));
        Optional<Position> old;
        try {
            old = node.store()
                    .checkpoint(node.id())
                    .map(stored -> readable(stored)
                            .map(state -> asMarked(state).progress().position())
                            .orElse(stored.position()));
        } catch (StoreException.Unusable damaged) {
            old = Optional.empty();
        }
        try {
            node.marker().erase();
        } catch (OutageException | DrainerException e) {
            LOG.warn(
                    "The mark of node {} stays in the downstream, until the node is removed once more: {}",
                    node.id(),
                    e.getMessage());
        }
        node.store().remove(lease);
        node.folder().deleteAll();
        return old;
    }

    /** The state that a run would go on from, after a crash or a restore too, as far as the downstream can be asked. */
    public ResumeState asMarked(ResumeState stored) {
        try {
            return node.marker().reconcile(stored);
        } catch (OutageException | DrainerException | StoreException.Unusable unknown) {
            return stored;
        }
    }

    @CanIgnoreReturnValue
    private <T> T asOwner(boolean keepsReceived, Function<Lease, T> change) {
        Takeover takeover = new Takeover(node, false, false);
        Lease lease = take(takeover);
        Position received = takeover.receivedBefore();
        try {
            T result = change.apply(lease);
            if (!keepsReceived) {
                received = null;
                node.folder().deleteProgress();
            }
            return result;
        } finally {
            node.store().renew(lease, new Report(NodeState.STOPPED, received, null, null));
            node.folder().close();
        }
    }

    private static Lease take(Takeover takeover) {
        Optional<Lease> lease = takeover.attempt();
        while (lease.isEmpty()) {
            Uninterruptibles.sleepUninterruptibly(Takeover.POLL);
            lease = takeover.attempt();
        }
        return lease.get();
    }
}
