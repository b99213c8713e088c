package io.drainer.checkpoint;

/**
 * A point in an upstream's history. A store needs only {@code toString} and {@link #parse}, which are inverses; more
 * kinds of position may be added.
 */
public sealed interface Position permits GtidSet, DomainGtids, BinlogOffset, CommitTimestamp {
    /** Whether everything up to {@code other} is included in this position. False for another kind of position. */
    boolean covers(Position other);

    /** The position once {@code step}, which names a later transaction or point of the same kind, is included. */
    Position plus(Position step);

    /**
     * Reads a position as users write it: a decimal commit ts, a GTID set, MariaDB's GTIDs, or {@code file:offset}.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    static Position parse(String text) {
        String stripped = text.strip();
        if (stripped.matches("[0-9]+")) {
            return CommitTimestamp.parse(stripped);
        }
        if (BinlogOffset.looksLike(stripped)) {
            return BinlogOffset.parse(stripped);
        }
        return DomainGtids.looksLike(stripped) ? DomainGtids.parse(stripped) : GtidSet.parse(stripped);
    }
}
