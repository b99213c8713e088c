package io.drainer.spi.verify;

import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.spi.ContentionException;
import io.drainer.spi.KeyRange;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the rows of one table on one side, as cells and as hashes of those. A hash depends on nothing but the row's cells,
 * so equal rows have the same one on both sides and in the upstream's log. Outside a snapshot of its session, each call
 * sees the table as it is then.
 *
 * <p>Every read throws {@link ContentionException} if DDL gets in its way, and {@link Unsettled} if a value cannot be read whole.
 */
public interface RowScanner {
    /** The cell of NULL. */
    long NULL = 0;

    /** A row's bucket is its hash without so many of the last bits. That leaves 14, for 16,384 buckets. */
    int BUCKET_SHIFT = 50;

    /** The cells of one row, in the order of the columns, and the labels of its key. */
    @SuppressWarnings("ArrayRecordComponent") // compared by Arrays.equals, and never as a record
    record StoredRow(long[] cells, List<Label> key) {}

    /** What a key that both sides declare alike, and have a unique index on, is good for. */
    enum Ranges {
        /** A range cannot be read without scanning the table. */
        NONE,
        /** The sides may put some keys in another order, so that a row is in one range here and in another there. */
        ROUGHLY_ALIKE,
        ALIKE
    }

    Ranges ranges();

    /** The range up to the row with that number in it, or all of it if it holds fewer. */
    KeyRange firstRows(KeyRange range, long rows);

    /** That of the rows in the range, or of any {@code limit} of them if there are more. */
    Checksum checksum(KeyRange range, int limit);

    List<StoredRow> scan(KeyRange range, int limit);

    /** That of the whole table, which needs no key. */
    Checksum checksum();

    /** The checksum of each bucket that has rows. */
    Map<Long, Checksum> bucketChecksums();

    /** For each hash in those buckets, how many rows have it. */
    Map<Long, Long> copiesIn(Set<Long> buckets);

    /** For each of these hashes, the labels of a row that has it: those of its key, or without one of all its columns. */
    Map<Long, List<Label>> labelsOf(Collection<Long> hashes);

    /** The cell of a value in the upstream's log. It must be the whole value, as must those of the two images below. */
    long loggedCell(ComparedColumn column, Value value);

    long loggedHash(Row image);

    /** May leave out columns that only a server could put into words. */
    List<Label> loggedLabels(Row image);
}
