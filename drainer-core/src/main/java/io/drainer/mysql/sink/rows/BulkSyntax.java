package io.drainer.mysql.sink.rows;

/**
 * What the downstream accepts.
 *
 * @param tidb whether it is TiDB
 * @param rowConstructors whether it has {@code VALUES ROW(...)}, as MySQL has from 8.0.19
 * @param maxPacket its {@code max_allowed_packet}
 * @param partialColumns {@code sync-mode = 2}: the two sides may have different columns, and values may be adjusted to fit
 */
public record BulkSyntax(boolean tidb, boolean rowConstructors, int maxPacket, boolean partialColumns) {
    static final String LENIENT_MODE = "'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";

    /** The sql_mode for rows, as a literal: whatever the upstream stored is accepted, and nothing is adjusted to fit. */
    public String sqlMode() {
        return partialColumns ? LENIENT_MODE : "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'";
    }
}
