package io.drainer.spi.check;

/** What a downstream has to be told of a row, which decides what the upstream has to log and to show. */
public enum RowFormat {
    /** Whatever the upstream logs, for a downstream that passes the stream on unchanged. */
    AS_LOGGED,
    /** Enough to change a row in a table, which supplies the rest. */
    FOR_TABLES,
    /** Every column with its name, and the rows that cascades change, since the reader has no tables to supply them. */
    SELF_CONTAINED
}
