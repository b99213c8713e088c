package io.drainer.app.toml;

import io.drainer.app.toml.ConfigurationException.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one pass over a file collects. Readers note a problem and go on, so that the user sees all in one round. */
public final class Findings {
    private final Path file;
    private final Map<String, String> environment;
    private final List<Section> tables = new ArrayList<>();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private final Set<String> secrets = new HashSet<>();
    private final Set<String> names = new HashSet<>();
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

    void opened(Section table) {
        tables.add(table);
    }

    /** Notes that a key's value is not the file's, so that messages point to where it can be changed. */
    public void comesFrom(String key, String origin) {
        origins.put(key, "%s (from %s)".formatted(key, origin));
    }

    public void problem(String place, String fault, String remedy) {
        problems.add(new Problem(origins.getOrDefault(place, place), fault, remedy));
    }

    public void notice(String place, String text) {
        notices.add("%s: %s: %s.".formatted(file, origins.getOrDefault(place, place), text));
    }

    public void secret(String value) {
        secrets.add(value);
    }

    /** Notes a value that messages must be able to show, even if a password is the same. */
    public void name(String value) {
        names.add(value);
    }

    public List<String> notices() {
        return List.copyOf(notices);
    }

    public Secrets secrets() {
        return new Secrets(secrets, names);
    }

    /** Ends the pass: a key that no reader has asked for is unknown, and any problem refuses the file. */
    public void finish() {
        new UnknownKeys(tables).report();
        if (!problems.isEmpty()) {
            Secrets known = secrets();
            throw new ConfigurationException(
                    file,
                    problems.stream()
                            .map(each -> new Problem(each.place(), known.mask(each.fault()), each.remedy()))
                            .toList());
        }
    }
}
