package io.drainer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as the upstream describes it.
 *
 * @param name null where the stream has no names, so that columns are matched by position
 * @param size the precision of a DECIMAL, the bits of a BIT, the most bytes of a CHAR, VARCHAR or BLOB; otherwise, or
 *     if unknown, 0
 * @param scale the fraction digits of a DECIMAL, TIME, DATETIME or TIMESTAMP; otherwise 0
 * @param collation MySQL's id of a collation of the character set that the values of a CHAR, VARCHAR or BLOB are in
 *     (or {@link #BINARY_COLLATION}, or {@link #TIDB_LATIN1_COLLATION}); otherwise, or if unknown, 0
 * @param members those of an ENUM or a SET, in their order; otherwise, or if unknown, none
 * @param bare whether this is a number whose sign, or a CHAR, VARCHAR or BLOB whose character set, the stream leaves out.
 *     Then {@code unsigned} is false and {@code collation} is 0, an integer's values are its bits taken as signed, and
 *     only a definition of the table can say what they mean.
 */
public record Column(
        @Nullable String name,
        ColumnType type,
        boolean unsigned,
        long size,
        int scale,
        int collation,
        List<String> members,
        boolean bare) {
    public static final int BINARY_COLLATION = 63;
    /**
     * No id of MySQL's. It marks a latin1 column of TiDB, which keeps whatever bytes its client sent: as a rule UTF-8, but
     * latin1 from a latin1 client. Sizes count four bytes for each character.
     */
    public static final int TIDB_LATIN1_COLLATION = 4096;

    /** Stands in a member for a character that the source cannot tell. */
    public static final char UNKNOWN = '\uFFFD';

    public Column {
        members = List.copyOf(members);
    }

    public Column(@Nullable String name, ColumnType type, boolean unsigned, long size, int scale, int collation) {
        this(name, type, unsigned, size, scale, collation, List.of(), false);
    }

    /** A column of a stream that tells no names, signs or character sets. */
    public static Column bare(ColumnType type, long size, int scale) {
        return new Column(null, type, false, size, scale, 0, List.of(), true);
    }

    public Column withMembers(List<String> known) {
        return new Column(name, type, unsigned, size, scale, collation, known, bare);
    }
}
