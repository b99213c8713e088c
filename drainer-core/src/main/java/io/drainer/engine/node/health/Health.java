package io.drainer.engine.node.health;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.Report;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node at one moment, as its own process sees it. Taking one contacts no server.
 *
 * @param epoch 0 until the process has taken the node-id
 * @param report what the owner publishes; secrets are not masked yet
 * @param completeUpTo the downstream holds all that the upstream had committed by then
 * @param failures the attempts that met an outage, by what was attempted: start, upstream or downstream
 */
public record Health(
        long epoch,
        Report report,
        @Nullable Position checkpoint,
        @Nullable Instant completeUpTo,
        long relayBytes,
        LaneUse laneUse,
        Map<String, Long> failures) {}
