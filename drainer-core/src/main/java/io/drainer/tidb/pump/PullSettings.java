package io.drainer.tidb.pump;

import io.drainer.tidb.cluster.Channels;
import java.time.Duration;

/**
 * How the Pumps are read.
 *
 * @param detectInterval how often the list of Pumps is read
 * @param silenceLimits how long a Pump may hold up the merge before that counts as an outage
 */
public record PullSettings(
        Channels channels,
        long clusterId,
        boolean gzip,
        Duration detectInterval,
        SilenceLimits silenceLimits,
        PumpObserver observer) {}
