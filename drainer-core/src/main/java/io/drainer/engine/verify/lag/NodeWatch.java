package io.drainer.engine.verify.lag;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Source;
import io.drainer.state.ResumeState;
import java.time.Duration;
import java.util.function.Consumer;

/** Reads where a node and its upstream stand, and gives them time to move on. Safe for any thread. */
public record NodeWatch(NodeId id, CheckpointStore store, Source source, Ticker ticker, Consumer<Duration> pause) {
    public NodeWatch(NodeId id, CheckpointStore store, Source source) {
        this(id, store, source, Ticker.systemTicker(), Uninterruptibles::sleepUninterruptibly);
    }

    /** Refuses a node whose downstream is not meant to be equal yet. */
    public void requireReplica() {
        // The state tells of a copy that is being planned, which the checkpoint does not show yet.
        if (store.node(id)
                .filter(node -> node.report().state() == NodeState.COPYING)
                .isPresent()) {
            throw stillCopying();
        }
        var unused = checkpoint();
    }

    ResumeState checkpoint() {
        ResumeState state = ResumeState.of(
                id,
                store.checkpoint(id)
                        .orElseThrow(() -> new DrainerException(
                                ErrorCode.CHECK_FAILED,
                                "node %s has no checkpoint in %s, so nothing says what its downstream should hold"
                                        .formatted(id, store.location()),
                                "correct the node-id, or start the node with 'drainer run' first")));
        if (state.copy().isUnderWay()) {
            throw stillCopying();
        }
        return state;
    }

    private DrainerException stillCopying() {
        return new DrainerException(
                ErrorCode.CHECK_FAILED,
                "node %s is still copying, so its downstream is not yet consistent".formatted(id),
                "let 'drainer run' finish the copy and catch up, and verify then");
    }

    public Position position() {
        return checkpoint().progress().position();
    }

    boolean isRunning() {
        return store.node(id)
                .filter(node -> !node.report().state().released() && !node.lost())
                .isPresent();
    }
}
