package io.drainer.app;

import com.google.common.base.Joiner;
import io.drainer.engine.verify.NodeVerdict;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.rows.RowDifference;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The result of {@code verify} for a person: each table that is not equal, then a summary. */
final class VerifyText {
    private VerifyText() {}

    static String of(List<TableReport> reports, UnaryOperator<String> mask) {
        StringJoiner lines = new StringJoiner("\n");
        for (TableReport report : reports) {
            if (report.result() == TableReport.Result.EQUAL) {
                continue;
            }
            lines.add(heading(report));
            report.definition().forEach(line -> lines.add("  definition: " + line));
            report.differences().forEach(row -> lines.add("  " + describe(row)));
            report.unsettled().forEach(row -> lines.add("  perhaps " + describe(row)));
            report.doubts().forEach(doubt -> lines.add("  not settled: " + mask.apply(doubt)));
            if (!report.complete() && report.result() == TableReport.Result.DIFFERS) {
                lines.add("  rows that are not listed may differ too");
            }
            lines.add("  Remedy: " + report.remedy()).add("");
        }
        List<String> uncompared = reports.stream()
                .flatMap(report -> report.uncompared().stream())
                .distinct()
                .sorted()
                .toList();
        if (!uncompared.isEmpty()) {
            lines.add("With this downstream, these things were not compared: %s."
                    .formatted(String.join(", ", uncompared)));
        }
        return lines.add(summary(reports)).toString();
    }

    private static String heading(TableReport report) {
        String routed = report.sources().isEmpty() || report.sources().equals(List.of(report.table()))
                ? ""
                : " (from " + Joiner.on(", ").join(report.sources()) + ")";
        return report.table()
                + routed
                + switch (report.result()) {
                    case EQUAL -> " is equal";
                    case UNSETTLED -> " could not be settled";
                    case DIFFERS -> " differs";
                    case MISSING -> " is missing downstream";
                    case EXTRA -> " exists only downstream";
                };
    }

    private static String describe(RowDifference row) {
        String key = Joiner.on(", ").join(row.key());
        String copies = row.count() == 1 ? "" : " (%d copies)".formatted(row.count());
        return switch (row.kind()) {
            case MISSING -> "missing downstream: " + key + copies;
            case EXTRA -> "only downstream: " + key + copies;
            case CHANGED -> "changed: %s in %s".formatted(key, String.join(", ", row.columns()));
        };
    }

    private static String summary(List<TableReport> reports) {
        long differing = reports.stream()
                .filter(report -> report.result().isDifference())
                .count();
        long unsettled = reports.stream()
                .filter(report -> report.result() == TableReport.Result.UNSETTLED)
                .count();
        String verdict = switch (NodeVerdict.of(reports)) {
            case EQUAL -> "Equal";
            case DIFFERS -> "Different";
            case UNSETTLED -> "Not settled";
        };
        return String.format(
                Locale.ROOT,
                "%s. Tables and views: %d equal, %d different, %d not settled. Rows compared: %,d.",
                verdict,
                reports.size() - differing - unsettled,
                differing,
                unsettled,
                reports.stream().mapToLong(TableReport::rows).sum());
    }
}
