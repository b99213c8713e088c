package io.drainer.engine.verify.lag;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;

/**
 * What is known of the positions at which the two sides were read. Neither is exact without a lock, so each has bounds.
 *
 * @param floor the start of the history to keep: the node's position at the look before this one, if there was one
 * @param downstreamFrom the downstream held at least this
 * @param downstreamTo and at most this
 * @param upstreamTo the upstream held at most this
 */
public record Window(Progress floor, Position downstreamFrom, Position downstreamTo, Position upstreamTo) {
    public Position end() {
        return upstreamTo.plus(downstreamTo);
    }
}
