package io.drainer.engine.verify;

import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.mapping.Filter;
import io.drainer.mysql.server.Endpoint;
import java.time.Duration;
import java.util.Set;

/**
 * What to verify, and how.
 *
 * @param partialColumns {@code sync-mode = 2}: tables may be defined differently, and only common columns are compared
 * @param only the tables to compare, by either side's name; empty for all of the node's
 * @param patience how long a running node gets to resolve a doubt about one table
 * @param chunkRows the most rows that one checksum is meant to cover
 * @param logBytes the memory that all threads together may fill with changes that the node has yet to apply
 */
public record Verification(
        NodeWatch node,
        Filter filter,
        Endpoint upstream,
        Endpoint downstream,
        boolean partialColumns,
        Set<String> only,
        int threads,
        Duration patience,
        int chunkRows,
        long logBytes) {}
