package io.drainer.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * A write under way, whose rows count from 0 in the order in which they go downstream. A driver sends it piece by piece,
 * to learn how far it has come and how fast, and has other lanes read the pages that its next rows need.
 */
public interface PiecewiseWrite {
    /** The most rows in a piece. */
    int PIECE_ROWS = 500;

    /** Runs on the write's thread. Whatever it leaves unwritten is written when it returns. */
    interface Driver {
        void drive(PiecewiseWrite write);
    }

    int rows();

    /** Writes the pieces that begin before this row, in as few requests as can be. Returns how many rows are now written. */
    @CanIgnoreReturnValue
    int writeUpTo(int row);

    /**
     * Has the downstream load the index pages that these rows need, from any thread. It locks no row, changes nothing, and
     * leaves no transaction open.
     *
     * @param lane one that is not in use
     * @param to exclusive
     * @return how many index entries it has looked up
     */
    int readPages(Lane lane, int from, int to);
}
