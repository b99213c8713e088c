package io.drainer.mysql.sink.rows;

import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;

/**
 * What the downstream accepts.
 *
 * @param maxPacket its {@code max_allowed_packet}
 * @param partialColumns {@code sync-mode = 2}: the two sides may have different columns, and values may be adjusted to fit
 */
public record RowDialect(Flavour flavour, int maxPacket, boolean partialColumns) {
    static final String LENIENT_MODE = "'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";

    boolean has(Trait trait) {
        return flavour.has(trait);
    }

    /** Whether SAVEPOINT never fails. MariaDB refuses it once the transaction has written to an Aria table. */
    boolean alwaysSaves() {
        return has(Trait.SAVEPOINTS) && !has(Trait.MARIADB_GRAMMAR);
    }

    /** The sql_mode for rows, as a literal: whatever the upstream stored is accepted, and nothing is adjusted to fit. */
    public String sqlMode() {
        return partialColumns ? LENIENT_MODE : "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";
    }
}
