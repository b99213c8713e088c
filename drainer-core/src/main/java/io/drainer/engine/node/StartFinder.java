package io.drainer.engine.node;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.StoreException;
import io.drainer.engine.check.StartSteps;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.relay.RelayScan;
import io.drainer.spi.LogSink;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import io.drainer.state.StartPoint.Origin;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds where a node resumes, for one start. {@code check} and {@code run} both ask it, so they cannot disagree. */
public final class StartFinder implements StartSteps {
    final Scope scope;
    private final NodeParts node;
    private final @Nullable LogSink log;

    public StartFinder(NodeParts node, UpstreamParts upstream) {
        this.node = node;
        this.log = node.sink() instanceof LogSink sink ? sink : null;
        this.scope = new Scope(node, upstream);
    }

    /** Changes nothing. Contacts the upstream only for a first start or a changed filter. */
    @Override
    public StartPoint findStart() {
        return stored(node).map(this::resuming).orElseGet(this::withoutCheckpoint);
    }

    @Override
    public void requireRoomForCopy(StartPoint start) {
        scope.requireRoomForCopy(start);
    }

    private StartPoint resuming(ResumeState stored) {
        node.predecessor().requireBehind(node.id(), stored.progress());
        ResumeState state = node.marker().reconcile(stored);
        if (log != null) {
            // The node may have run on another machine since, and the upstream may have purged what lies between.
            state = log.committedBeyond(node.id(), state).orElse(state);
        }
        Path relay = node.folder().relays.newest();
        Progress end =
                RelayScan.of(relay, node.filter().digest(), state.progress()).end();
        return new StartPoint(
                end.equals(state.progress()) ? Origin.CHECKPOINT : Origin.RELAY, scope.resuming(state), end);
    }

    private StartPoint withoutCheckpoint() {
        ResumeState committed = log == null ? null : log.committed(node.id()).orElse(null);
        if (committed != null) {
            return new StartPoint(Origin.OUTPUT, committed, committed.progress());
        }
        Optional<Position> marked = node.marker().position();
        if (marked.isPresent()) {
            if (stored(node).isPresent()) {
                // Another process has made the node's first start since we looked.
                return findStart();
            }
            throw notAFirstStart(
                    node,
                    "%s has no checkpoint for it, but it has left its mark in %s, at %s"
                            .formatted(node.store().location(), node.sink().location(), marked.get()));
        }
        ResumeState old =
                node.predecessor().adoptable(node.id(), scope::targetTables).orElse(null);
        if (old != null) {
            return new StartPoint(Origin.LEGACY, scope.resuming(old), old.progress());
        }
        if (log != null) {
            log.requireUnwritten();
        }
        ResumeState first = scope.atFirstStart();
        return new StartPoint(Origin.CONFIG, first, first.progress());
    }

    /** The node's checkpoint. Empty only if the store is sure that there is none, and nothing shows that the node has run. */
    static Optional<ResumeState> stored(NodeParts node) {
        Optional<Checkpoint> checkpoint = node.store().checkpoint(node.id());
        Optional<String> ranOn = node.folder().lastBackend();
        if (ranOn.isPresent() && !ranOn.get().equals(node.backend())) {
            throw notAFirstStart(
                    node,
                    "%s shows that it last ran on the checkpoint backend '%s', not '%s'"
                            .formatted(node.folder().backendFile(), ranOn.get(), node.backend()));
        }
        if (checkpoint.isPresent()) {
            return Optional.of(ResumeState.of(node.id(), checkpoint.get()));
        }
        if (ranOn.isPresent()) {
            throw notAFirstStart(
                    node,
                    "%s has no checkpoint for it, but %s shows that it has run"
                            .formatted(node.store().location(), node.folder().backendFile()));
        }
        for (CheckpointStore other : node.otherStores()) {
            if (hasCheckpoint(other, node.id())) {
                throw notAFirstStart(
                        node,
                        "%s has no checkpoint for it, but %s has"
                                .formatted(node.store().location(), other.location()));
            }
        }
        return Optional.empty();
    }

    private static boolean hasCheckpoint(CheckpointStore store, NodeId node) {
        try {
            return store.checkpoint(node).isPresent();
        } catch (StoreException.Unusable e) {
            // An account that does not use this store has no rights on it.
            return false;
        }
    }

    private static DrainerException notAFirstStart(NodeParts node, String evidence) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "node %s has run before: %s".formatted(node.id(), evidence),
                "point [syncer.to.checkpoint] back at its store; or state the downstream's position, which 'drainer checkpoint show' prints there, with"
                        + " 'drainer checkpoint set'; or, to start afresh, use 'drainer checkpoint remove'");
    }
}
