package io.drainer.tidb.adopt;

import com.google.common.base.Joiner;
import com.google.common.base.Ticker;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Predecessor;
import io.drainer.state.ResumeState;
import io.drainer.state.ResumeState.ReplayWindow;
import io.drainer.tidb.TidbSource;
import io.drainer.tidb.adopt.Search.Found;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Succeeds TiDB Binlog's drainer. What a start makes of the old checkpoint:
 *
 * <pre>
 * the node has       the old checkpoint is              result
 * no checkpoint      absent                             the configured start, if {@link Search} allows it
 *                    the Go drainer's                   adopted, once it is at rest
 *                    adopted before                     initial-commit-ts, or else refused
 * a checkpoint       absent, or kept by a node          the checkpoint, unless that node adopted it further on
 *                    the Go drainer's, and ahead        refused
 *                    the Go drainer's, and not ahead    the checkpoint; the adopter keeps the old one current again
 * </pre>
 *
 * An adoption signs the old checkpoint first, on condition that it is unchanged, so that one of two nodes wins.
 */
public final class GoDrainer implements Predecessor {
    private static final Logger LOG = LoggerFactory.getLogger(GoDrainer.class);

    private final GoDrainerSettings settings;
    private final @Nullable TidbSource cluster;
    private final OldCheckpoints old;
    private final MirroringStore store;
    private final Search search;

    private volatile Consumer<NodeId> takeOver = node -> {};

    /** Contacts nothing. {@code cluster} is null for another kind of upstream, and for a command that has none. */
    public GoDrainer(GoDrainerSettings settings, @Nullable TidbSource cluster, CheckpointStore store) {
        this.settings = settings;
        this.cluster = cluster;
        this.old = new OldCheckpoints(settings);
        this.store = new MirroringStore(
                store, old, settings.downstream().map(server -> new TsMap(server, Ticker.systemTicker())));
        this.search = new Search(settings, old, this.store);
    }

    /** The store to use in place of the given one, which it closes. It keeps an adopted checkpoint current. */
    public CheckpointStore store() {
        return store;
    }

    @Override
    public Optional<ResumeState> adoptable(NodeId node, Supplier<Set<TableName>> targets) {
        takeOver = unused -> {};
        if (cluster == null) {
            return Optional.empty();
        }

        boolean startsNow = cluster.startsNow();
        // Beside a table, a file may be left from another use of data-dir. It beats "now", but not a given commit ts.
        List<OldLocation> places = settings.places(cluster.clusterId(), startsNow);
        Found found = search.first(places).orElse(null);
        if (found == null) {
            search.requireNoneMissed(node, targets, places, startsNow);
            return Optional.empty();
        }
        Optional<String> adopter = earlierAdopter(node, found);
        if (adopter.isPresent() && startsNow) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "node %s has no checkpoint, and %s has been adopted already, by node %s"
                            .formatted(node, found.place(), adopter.get()),
                    "for the same job, set node-id to \"%s\"; for a second one, give initial-commit-ts, or use 'drainer checkpoint adopt --cluster-id %s'"
                            .formatted(adopter.get(), found.place().clusterId()));
        }
        if (adopter.isPresent()) {
            return Optional.empty();
        }
        search.requireAtRest(found);
        takeOver = id -> sign(id, found);
        // Only now that the Go drainer is known to be gone does the cluster's time bound what it has applied.
        Position position = found.value().position();
        ReplayWindow window = found.value().isConsistent() ? null : new ReplayWindow(cluster.head(position));
        return Optional.of(stateAt(found.place(), position, window));
    }

    /** The node's own signature, with the position unmoved, is what a crash in the middle of an adoption leaves. */
    private Optional<String> earlierAdopter(NodeId node, Found found) {
        Savepoint value = found.value();
        if (value.isKeptBy(node) && value.position().equals(value.adoptedAt())) {
            return Optional.empty();
        }
        return value.keeper().or(() -> search.otherAdopter(node, found).map(NodeId::value));
    }

    @Override
    public void requireBehind(NodeId node, Progress checkpoint) {
        takeOver = unused -> {};
        if (!(checkpoint.position() instanceof CommitTimestamp)) {
            return;
        }
        Optional<OldLocation> adopted = store.placeOf(node);
        if (adopted.isPresent()) {
            search.first(List.of(adopted.get())).ifPresent(found -> resumeKeeping(node, found));
        } else if (cluster != null && !checkpoint.upstreamId().isEmpty()) {
            // Nothing marks a split node, and the keeper may have adopted again since the Go drainer was back.
            search.first(settings.places(checkpoint.upstreamId(), false))
                    .ifPresent(found -> requireNotPassed(
                            node,
                            checkpoint.position(),
                            found.place(),
                            found.value().adoptedAt()));
        }
    }

    private void resumeKeeping(NodeId node, Found found) {
        // Read after the old one, because 'check' may run beside the node, which moves both.
        Checkpoint checkpoint = store.checkpoint(node).orElseThrow();
        // A position that was just set by hand is not bound yet. It is the user's word, and wins.
        if (checkpoint.upstreamId().equals(found.place().clusterId())) {
            requireNotPassed(
                    node, checkpoint.position(), found.place(), found.value().position());
        }
        if (found.value().isKeptBy(node)) {
            return;
        }
        // The Go drainer has been back, and another node may have adopted from it since.
        if (found.value().keeper().isPresent()) {
            takeOver = id -> store.assign(id, Optional.empty());
        } else {
            search.requireAtRest(found);
            if (!found.value().position().covers(checkpoint.position())) {
                LOG.warn(
                        "Another process has left {} at {}, before this node's checkpoint. If that was the Go drainer, it may have put older rows over newer ones: run verify.",
                        found.place(),
                        found.value().position());
            }
            takeOver = id -> sign(id, found);
        }
    }

    private static void requireNotPassed(NodeId node, Position checkpoint, OldLocation place, Position reached) {
        if (!checkpoint.covers(reached)) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s has moved on to %s, past the checkpoint of node %s at %s, so the Go drainer has run since"
                            .formatted(place, reached, node, checkpoint),
                    "stop it, and go on from its position with 'drainer checkpoint adopt --cluster-id %s'; or, if it is another job's, name another schema under [syncer.to.checkpoint]"
                            .formatted(place.clusterId()));
        }
    }

    @Override
    public void takeOver(Lease lease) {
        takeOver.accept(lease.node());
    }

    private void sign(NodeId node, Found found) {
        if (!old.swap(found.place(), found.value(), found.value().adoptedBy(node))) {
            throw Search.stillAdvancing(found.place());
        }
        store.assign(node, Optional.of(found.place()));
        LOG.info(
                "Node {} has adopted {} at {}, and keeps it current.",
                node,
                found.place(),
                found.value().position());
    }

    /** Adopts on the user's word, and with no help from the upstream. */
    public Adoption adopt(
            NodeId node, Adoption.Editor editor, String clusterId, @Nullable String schema, @Nullable String table) {
        List<OldLocation> places = settings.lookingIn(schema, table).places(clusterId, schema == null && table == null);
        Found found = search.first(places)
                .orElseThrow(() -> new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "the Go drainer left no checkpoint (looked for %s)"
                                .formatted(Joiner.on(" and ").join(places)),
                        "check the cluster id, and say where the row is with --schema and --table, or with host under [syncer.to.checkpoint]"
                                + (settings.typeWithoutHost()
                                        ? "; to the Go drainer a type with no host meant 127.0.0.1:3306, not the downstream"
                                        : "")));
        Savepoint value = found.value();
        Optional<Checkpoint> own = store.checkpoint(node);
        if (value.isKeptBy(node) && own.isPresent() && own.get().position().covers(value.position())) {
            return new Adoption(
                    found.place().toString(),
                    own,
                    ResumeState.of(node, own.get()),
                    Optional.of("The node has adopted this before. Nothing was changed."));
        }
        ReplayWindow open = new ReplayWindow(null);
        Optional<NodeId> keeper = search.otherAdopter(node, found).filter(value::isKeptBy);
        if (keeper.isPresent()) {
            // That node has moved the position on for its own tables. Ours may stand anywhere from where it began.
            boolean unmoved = value.isConsistent() && value.position().equals(value.adoptedAt());
            ResumeState state = stateAt(found.place(), value.adoptedAt(), unmoved ? null : open);
            return new Adoption(
                    found.place().toString(),
                    Adoption.store(node, editor, state, () -> store.assign(node, Optional.empty())),
                    state,
                    Optional.of("Node %s keeps the old checkpoint current, so this node starts where that one began."
                            .formatted(keeper.get())));
        }
        search.requireAtRest(found);
        ResumeState state = stateAt(found.place(), value.position(), value.isConsistent() ? null : open);
        return new Adoption(
                found.place().toString(),
                Adoption.store(node, editor, state, () -> sign(node, found)),
                state,
                value.keeper()
                        .map(
                                "The position is the one that node %s reached, and holds only for that node's tables."
                                        ::formatted));
    }

    /** Files and topics are only appended to, so there is nothing to replay into. */
    private ResumeState stateAt(OldLocation place, Position position, @Nullable ReplayWindow window) {
        return ResumeState.at(Progress.at(place.clusterId(), position))
                .withReplay(settings.downstream().isPresent() ? window : null);
    }
}
