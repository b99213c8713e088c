package io.drainer.engine.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.rows.RowDifference;
import java.util.List;

/**
 * The result for one table or view.
 *
 * @param table its name downstream
 * @param sources its names upstream: none for an extra table, several for merged ones
 * @param rows how many upstream rows were compared
 * @param complete whether every row was compared, and every one that differs is named
 * @param definition how the definitions differ
 * @param uncompared the things in it that cannot be compared with this downstream
 * @param unsettled rows that were not the same, where lag may be the reason
 * @param doubts why something could not be settled
 * @param remedy what to do about it; empty if it is equal
 */
public record TableReport(
        TableName table,
        List<TableName> sources,
        Result result,
        long rows,
        boolean complete,
        List<String> definition,
        List<String> uncompared,
        List<RowDifference> differences,
        List<RowDifference> unsettled,
        List<String> doubts,
        String remedy) {
    /** For a table of which nothing could be compared. */
    static TableReport unsettled(TableName table, List<TableName> sources, String reason) {
        return new TableReport(
                table,
                sources,
                Result.UNSETTLED,
                0,
                false,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(reason),
                Remedies.forUnsettled(table));
    }

    /** From best to worst. */
    public enum Result {
        EQUAL,
        UNSETTLED,
        DIFFERS,
        /** The downstream lacks the table. */
        MISSING,
        /** The upstream lacks the table. */
        EXTRA;

        public boolean isDifference() {
            return this != EQUAL && this != UNSETTLED;
        }
    }
}
