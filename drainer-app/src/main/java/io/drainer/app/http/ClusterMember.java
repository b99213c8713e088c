package io.drainer.app.http;

import io.drainer.tidb.Presence;
import io.drainer.tidb.TidbSource;
import java.time.Duration;

/** This node as the Pumps and binlogctl know it, from the moment at which its port is set up. */
record ClusterMember(TidbSource source, Presence presence, Duration syncedAfter) {}
