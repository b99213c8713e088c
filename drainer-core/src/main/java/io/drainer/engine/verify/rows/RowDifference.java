package io.drainer.engine.verify.rows;

import io.drainer.spi.verify.Label;
import java.util.List;

/**
 * A row that is not the same on the two sides.
 *
 * @param key its key; in a table with none, all of its values
 * @param columns those that differ in a changed row
 * @param count how many copies are missing or extra
 */
public record RowDifference(Kind kind, List<Label> key, List<String> columns, long count) {
    /** What is wrong downstream. */
    public enum Kind {
        MISSING,
        EXTRA,
        CHANGED
    }
}
