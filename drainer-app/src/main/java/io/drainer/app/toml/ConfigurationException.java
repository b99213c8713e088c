package io.drainer.app.toml;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;

/** The configuration cannot be used. The message has a line for each problem, and is fit to print as it stands. */
public final class ConfigurationException extends RuntimeException {
    private static final int MAX_SHOWN = 50;

    /**
     * One fault. The texts are clauses, with no capital and no full stop.
     *
     * @param place a dotted key, such as {@code syncer.to.port}; a line, for a syntax error; empty for the whole file
     */
    public record Problem(String place, String fault, String remedy) {}

    private final ImmutableList<Problem> problems;

    ConfigurationException(Path file, List<Problem> problems) {
        super(describe(file, problems));
        this.problems = ImmutableList.copyOf(problems);
    }

    public ConfigurationException(Path file, String place, String fault, String remedy) {
        this(file, List.of(new Problem(place, fault, remedy)));
    }

    public List<Problem> problems() {
        return problems;
    }

    private static String describe(Path file, List<Problem> problems) {
        StringJoiner lines = new StringJoiner("\n");
        for (Problem problem : Iterables.limit(problems, MAX_SHOWN)) {
            String place = problem.place().isEmpty() ? "" : problem.place() + ": ";
            lines.add("%s: %s%s. Remedy: %s.".formatted(file, place, problem.fault(), problem.remedy()));
        }
        if (problems.size() > MAX_SHOWN) {
            lines.add("%s: and %d more".formatted(file, problems.size() - MAX_SHOWN));
        }
        return lines.toString();
    }
}
