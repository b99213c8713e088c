package io.drainer.model.table;

/** What a column of MariaDB is, beyond the type that its binlog gives it. */
public enum ColumnForm {
    PLAIN,
    /** Logged as BINARY(16), in the order of its text. A query gives the text. */
    UUID,
    /** Logged as BINARY(4). A query gives the text. */
    INET4,
    /** Logged as BINARY(16). A query gives the text. */
    INET6,
    /** MariaDB's JSON: a LONGTEXT whose own check is {@code json_valid}. */
    JSON_TEXT,
    /** A TIME, DATETIME or TIMESTAMP in the format of MariaDB 5.3, whose width the binlog does not give. */
    OLD_TIME;

    /** Whether the column has bytes in the binlog and text in a query, and takes bytes only at their full length. */
    public boolean isPrintedBinary() {
        return this == UUID || this == INET4 || this == INET6;
    }
}
