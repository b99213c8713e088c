package io.drainer.engine.check;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.util.LinkedHashMap;
import java.util.Map;

/** Words failed checks as the one error that a run ends with. */
final class Refusal {
    private Refusal() {}

    static DrainerException of(Map<CheckName, Verdict> failures) {
        // One cause, such as a refused login, can fail several checks.
        Map<String, String> lines = new LinkedHashMap<>();
        failures.forEach((name, verdict) -> lines.putIfAbsent(verdict.message(), line(name, verdict)));
        Map.Entry<CheckName, Verdict> first = failures.entrySet().iterator().next();
        if (lines.size() == 1) {
            Verdict only = first.getValue();
            return new DrainerException(
                    only.code(), "the check %s failed: %s".formatted(first.getKey(), only.message()), only.fix());
        }
        return new DrainerException(
                ErrorCode.CHECK_FAILED,
                "these checks failed:\n" + String.join("", lines.values())
                        + "That is %d in all".formatted(lines.size()),
                "apply the fixes, and see with 'drainer check' that they pass");
    }

    /** The same refusal, under its own code, with the failures that it does not mention yet. */
    static DrainerException extend(DrainerException refusal, Map<CheckName, Verdict> failures) {
        long mentioned = failures.values().stream()
                .filter(verdict -> refusal.problem().contains(verdict.message()))
                .count();
        if (mentioned == failures.size()) {
            return refusal;
        }
        DrainerException all = of(failures);
        String problem = mentioned > 0
                ? all.problem()
                : "%s (%s); also, %s".formatted(refusal.problem(), refusal.remedy(), all.problem());
        return new DrainerException(refusal.code(), problem, all.remedy(), refusal);
    }

    private static String line(CheckName name, Verdict verdict) {
        String code = verdict.code() == ErrorCode.CHECK_FAILED ? "" : verdict.code() + ": ";
        return "  %s: %s%s\n    fix: %s\n".formatted(name, code, verdict.message(), verdict.fix());
    }
}
