package io.drainer.engine.verify;

import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.engine.verify.rows.SessionPair;
import io.drainer.mapping.Filter;
import io.drainer.spi.verify.VerifySession;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What to verify, and how.
 *
 * @param upstream opens a session; so does {@code downstream}
 * @param partialColumns {@code sync-mode = 2}: tables may be defined differently, and only common columns are compared
 * @param only the tables to compare, by either side's name; empty for all of the node's
 * @param patience how long a running node gets to resolve a doubt about one table
 * @param chunkRows the most rows that one checksum is meant to cover
 * @param logBytes the memory that all threads together may fill with changes that the node has yet to apply
 */
public record Verification(
        NodeWatch node,
        Filter filter,
        Supplier<VerifySession> upstream,
        Supplier<VerifySession> downstream,
        boolean partialColumns,
        Set<String> only,
        int threads,
        Duration patience,
        int chunkRows,
        long logBytes) {
    SessionPair connect() {
        return new SessionPair(upstream, downstream);
    }
}
