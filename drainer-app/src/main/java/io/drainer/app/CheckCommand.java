package io.drainer.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "check", description = "Runs every precheck, and writes nothing. Exits 3 if one fails.")
final class CheckCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON, on one line.")
    private boolean json;

    @Override
    public Integer call() {
        try (Wiring wiring = wire()) {
            wiring.configuration.findings().notices().forEach(LoggerFactory.getLogger(CheckCommand.class)::info);
            CheckReport report = wiring.check();
            out().println(json ? json(report, wiring.mask) : text(report, wiring.mask));
            return report.ok() ? ExitStatus.DONE : ExitStatus.REFUSED;
        }
    }

    private static String json(CheckReport report, UnaryOperator<String> mask) {
        ObjectNode root = JsonNodeFactory.instance.objectNode().put("ok", report.ok());
        StartPoint start = report.start();
        if (start == null) {
            root.putNull("start");
        } else {
            root.putObject("start")
                    .put("origin", start.origin().toString())
                    .put("position", start.receiveFrom().position().toString());
        }
        ArrayNode checks = root.putArray("checks");
        report.verdicts()
                .forEach((name, verdict) -> checks.addObject()
                        .put("name", name.toString())
                        .put("level", verdict.level().toString())
                        .put("message", mask.apply(verdict.message()))
                        .put("fix", mask.apply(verdict.fix())));
        return root.toString();
    }

    private static String text(CheckReport report, UnaryOperator<String> mask) {
        StringJoiner lines = new StringJoiner("\n");
        report.verdicts().forEach((name, verdict) -> {
            lines.add("%s  %-21s  %s"
                    .formatted(
                            verdict.failed() ? "FAIL" : verdict.level(),
                            name,
                            indented(mask.apply(verdict.message()))));
            if (!verdict.fix().isEmpty()) {
                lines.add("%27s  %s".formatted("fix:", indented(mask.apply(verdict.fix()))));
            }
        });
        lines.add("");
        StartPoint start = report.start();
        if (start != null) {
            lines.add("A run starts after %s (from %s)."
                    .formatted(start.receiveFrom().position(), start.origin().phrase()));
        }
        return lines.add("%d passed, %d warned, %d failed."
                        .formatted(
                                report.count(Verdict.Level.PASS),
                                report.count(Verdict.Level.WARN),
                                report.count(Verdict.Level.FAIL)))
                .toString();
    }

    /** Further lines stand under the first, in the column of the messages. */
    private static String indented(String text) {
        return text.replace("\n", "\n" + " ".repeat(29));
    }
}
