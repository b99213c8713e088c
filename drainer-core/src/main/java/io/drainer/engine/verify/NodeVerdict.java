package io.drainer.engine.verify;

import java.util.List;

/** The result for a node as a whole. */
public enum NodeVerdict {
    EQUAL,
    /** At least one table differs, whatever else is unsettled. */
    DIFFERS,
    UNSETTLED;

    public static NodeVerdict of(List<TableReport> reports) {
        if (reports.stream().anyMatch(report -> report.result().isDifference())) {
            return DIFFERS;
        }
        return reports.stream().allMatch(report -> report.result() == TableReport.Result.EQUAL) ? EQUAL : UNSETTLED;
    }
}
