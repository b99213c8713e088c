package io.drainer.engine.verify.rows;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A number of rows, and the sum of their hashes modulo 2^64. */
record Checksum(long rows, long sum) {
    static final Checksum EMPTY = new Checksum(0, 0);

    /** Reads {@code COUNT(*), SUM(hash)}, from column number {@code first} on. */
    static Checksum read(ResultSet row, int first) throws SQLException {
        BigDecimal sum = row.getBigDecimal(first + 1);
        return new Checksum(
                row.getLong(first), sum == null ? 0 : sum.toBigInteger().longValue());
    }

    Checksum plus(Checksum other) {
        return new Checksum(rows + other.rows, sum + other.sum);
    }

    Checksum minus(Checksum other) {
        return new Checksum(rows - other.rows, sum - other.sum);
    }
}
