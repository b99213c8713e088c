package io.drainer.spi.verify;

/**
 * A number of rows, and the sum of their 64-bit hashes modulo 2^64. Hashes are added, since under XOR two equal rows would
 * cancel out.
 */
public record Checksum(long rows, long sum) {
    public static final Checksum EMPTY = new Checksum(0, 0);

    /** That of so many copies of one row. A negative number takes them away. */
    public static Checksum of(long copies, long hash) {
        return new Checksum(copies, copies * hash);
    }

    public Checksum plus(Checksum other) {
        return new Checksum(rows + other.rows, sum + other.sum);
    }

    public Checksum minus(Checksum other) {
        return new Checksum(rows - other.rows, sum - other.sum);
    }
}
