package io.drainer.app.toml;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one pass over a file collects. Readers note a problem and go on, so that the user sees all in one round. */
public final class Findings {
    private static final int MAX_SHOWN = 50;

    /**
     * The texts are clauses, with no capital and no full stop.
     *
     * @param place a dotted key, such as {@code syncer.to.port}; a line, for a syntax error; empty for the whole file
     */
    private record Problem(String place, String fault, String remedy) {}

    private final Path file;
    private final Map<String, String> environment;
    private final List<Section> tables = new ArrayList<>();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private final Secrets secrets = new Secrets();
    private final Map<String, String> origins = new HashMap<>();

    public Findings(Path file, Map<String, String> environment) {
        this.file = file;
        this.environment = environment;
    }

    public Path file() {
        return file;
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name));
    }

    public Secrets secrets() {
        return secrets;
    }

    /** Sentences about keys that were accepted and have no effect. */
    public List<String> notices() {
        return List.copyOf(notices);
    }

    void opened(Section table) {
        tables.add(table);
    }

    /** Notes that a key's value is not the file's, so that messages point to where it can be changed. */
    public void comesFrom(String key, String origin) {
        origins.put(key, "%s (from %s)".formatted(key, origin));
    }

    public void notice(String place, String text) {
        notices.add("%s: %s: %s.".formatted(file, origins.getOrDefault(place, place), text));
    }

    public void problem(String place, String fault, String remedy) {
        problems.add(new Problem(place, fault, remedy));
    }

    /** For a problem that keeps the pass from beginning, or that shows only after it. */
    public ConfigurationException refusal(String place, String fault, String remedy) {
        return new ConfigurationException(describe(new Problem(place, fault, remedy)));
    }

    /** Ends the pass: a key that no reader has asked for is unknown, and any problem refuses the file. */
    public void finish() {
        new UnknownKeys(tables).report();
        if (!problems.isEmpty()) {
            String more =
                    problems.size() > MAX_SHOWN ? "\n%s: and %d more".formatted(file, problems.size() - MAX_SHOWN) : "";
            throw new ConfigurationException(
                    problems.stream().limit(MAX_SHOWN).map(this::describe).collect(joining("\n", "", more)));
        }
    }

    private String describe(Problem problem) {
        String place = problem.place().isEmpty() ? "" : origins.getOrDefault(problem.place(), problem.place()) + ": ";
        return "%s: %s%s. Remedy: %s.".formatted(file, place, secrets.mask(problem.fault()), problem.remedy());
    }
}
