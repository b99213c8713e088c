package io.drainer.mysql.sink.rows;

import io.drainer.checkpoint.TableName;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.Optional;

/**
 * What the upstream's log leaves out about its rows, and the server can still be asked. Only tables that compute values,
 * and FEDERATED ones, ever make us ask. Each method throws an outage while the upstream is down.
 */
public interface Origin {
    /** An upstream that cannot be asked. */
    Origin UNKNOWN = new Origin() {};

    /** The global values of the variables that expressions read, as SQL literals. The zone is given as an offset. */
    default Map<String, String> settings() {
        return Map.of();
    }

    /** Those of the global zone, if its offset ever changes and it is one that we know. */
    default Optional<ZoneRules> zoneRules() {
        return Optional.empty();
    }

    /** False if every upstream table that goes to this downstream one is FEDERATED, or there is none any more. */
    default boolean keepsRowsOf(TableName target) {
        return true;
    }
}
