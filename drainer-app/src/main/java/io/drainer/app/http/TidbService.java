package io.drainer.app.http;

import io.drainer.tidb.Presence;
import io.drainer.tidb.TidbSource;
import java.time.Duration;

/** What a TiDB upstream adds to the port. */
record TidbService(TidbSource source, Presence presence, Duration syncedAfter) {}
