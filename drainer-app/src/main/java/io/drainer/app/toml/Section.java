package io.drainer.app.toml;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One table of the file, possibly an absent one. Asking for a key is what makes it a known key, so readers ask for all
 * of theirs whatever they have found so far. A getter gives nothing for an absent value, and also for a bad one, which
 * it reports. Every scalar is read through its text, so that {@code 3306}, {@code "3306"} and an environment variable
 * are the same.
 */
public final class Section {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}");
    private static final char UNDECODABLE = 0xFFFD;

    private final Findings reading;
    private final String path;
    private final JsonNode node;
    private final Set<String> known = new LinkedHashSet<>();
    private final Map<String, Section> children = new HashMap<>();
    private boolean used;

    private Section(Findings reading, String path, JsonNode node, boolean used) {
        this.reading = reading;
        this.path = path;
        this.node = node;
        this.used = used;
    }

    public static Section root(Findings reading, JsonNode tree) {
        Section root = new Section(reading, "", tree, true);
        reading.opened(root);
        return root;
    }

    public Findings reading() {
        return reading;
    }

    /** The dotted name; empty for the top level. A table in a list has its number: {@code syncer.ignore-table[1]}. */
    public String path() {
        return path;
    }

    /** Says that the command will not use these values, so the variables and files that they name may be missing. */
    public void markUnused() {
        used = false;
    }

    public boolean isUsed() {
        return used;
    }

    public boolean isPresent() {
        return !node.isMissingNode();
    }

    /** The keys that the file has here. */
    public List<String> keys() {
        return ImmutableList.copyOf(node.fieldNames());
    }

    /** The keys that readers have asked for. */
    Set<String> knownKeys() {
        return known;
    }

    /** Takes these keys for known, whatever their values are. */
    public void accept(Collection<String> keys) {
        known.addAll(keys);
    }

    /** Gives a notice for each of these keys that is set, unless a reader has asked for it, and so has a use for it. */
    public void ignore(String reason, Collection<String> keys) {
        for (String key : keys) {
            if (!known.contains(key) && isSet(key)) {
                notice(key, "is ignored, because " + reason);
            }
        }
    }

    public boolean has(String key) {
        return !get(key).isMissingNode();
    }

    /** Whether the key has a value other than "" or [], which generated files write for "not set". */
    public boolean isSet(String key) {
        JsonNode value = get(key);
        return value.isValueNode() ? !value.asText().isEmpty() : !value.isEmpty();
    }

    public boolean isTable(String key) {
        return get(key).isObject();
    }

    public void require(String key, String remedy) {
        if (!has(key)) {
            problem(key, "is required", remedy);
        }
    }

    public void problem(String key, String fault, String remedy) {
        reading.problem(pathOf(key), fault, remedy);
    }

    public void notice(String key, String text) {
        reading.notice(pathOf(key), text);
    }

    public Section table(String key) {
        JsonNode value = get(key);
        if (!value.isObject() && !value.isMissingNode()) {
            problem(key, "must be a table", "write [%s] on a line, and its keys below".formatted(pathOf(key)));
        }
        return children.computeIfAbsent(key, unused -> child(pathOf(key), value));
    }

    /** A list of tables. One that is written with single brackets counts as a list of one. */
    public List<Section> tables(String key) {
        List<Section> tables = new ArrayList<>();
        for (JsonNode element : elements(key)) {
            if (!element.isObject()) {
                problem(key, "must be a list of tables", "start each with a line [[%s]]".formatted(pathOf(key)));
                return List.of();
            }
            tables.add(child("%s[%d]".formatted(pathOf(key), tables.size() + 1), element));
        }
        return tables;
    }

    public Optional<String> text(String key) {
        return has(key) ? scalar(key, get(key)) : Optional.empty();
    }

    /** Text that is never shown. Unquoted it may only be an integer, because 1.10 would be read as 1.1. */
    public Optional<String> secret(String key) {
        if (get(key).isFloatingPointNumber()) {
            problem(key, "must be text", "put it between quotes");
            return Optional.empty();
        }
        Optional<String> value = text(key);
        value.ifPresent(reading::secret);
        return value;
    }

    /**
     * The text without surrounding space, converted.
     *
     * @param parser refuses a value with an IllegalArgumentException whose message is the fault
     */
    public <T> Optional<T> parse(String key, Function<String, T> parser, String remedy) {
        try {
            return text(key).map(String::strip).map(parser);
        } catch (IllegalArgumentException e) {
            problem(key, String.valueOf(e.getMessage()), remedy);
            return Optional.empty();
        }
    }

    /** As {@link #parse}, for each of {@link #commaSeparated}. */
    public <T> List<T> parseEach(String key, Function<String, T> parser, String remedy) {
        try {
            return commaSeparated(key).stream().map(String::strip).map(parser).toList();
        } catch (IllegalArgumentException e) {
            problem(key, String.valueOf(e.getMessage()), remedy);
            return List.of();
        }
    }

    /** The parser of whole numbers from {@code least} to {@code most}. */
    public static Function<String, Long> between(long least, long most) {
        return text -> {
            Long number = Longs.tryParse(text);
            checkArgument(
                    number != null && number >= least && number <= most,
                    "is not a whole number from %s to %s",
                    least,
                    most);
            return number;
        };
    }

    /** One of the given lower-case words, in any case. */
    public <T> Optional<T> choice(String key, Map<String, T> choices) {
        return parse(
                key,
                word -> {
                    T choice = choices.get(Ascii.toLowerCase(word));
                    checkArgument(choice != null, "\"%s\" is not supported", Ascii.truncate(word, 40, "..."));
                    return choice;
                },
                "write one of: " + String.join(", ", choices.keySet()));
    }

    public Optional<Boolean> flag(String key) {
        return choice(key, ImmutableMap.of("true", true, "false", false));
    }

    /** An absolute path. A literal "" means none. */
    public Optional<Path> file(String key) {
        if (!isSet(key)) {
            return Optional.empty();
        }
        return parse(key, Section::absolute, "write a path that is absolute, or relative to the working directory");
    }

    /** As {@link #file}, for a folder that is made when it is needed. */
    public Path folder(String key, Path otherwise) {
        Path folder = file(key).orElse(otherwise);
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            problem(key, folder + " is not a folder", "name a folder, which need not exist yet");
        }
        return folder;
    }

    private static Path absolute(String text) {
        checkArgument(!text.isEmpty(), "is empty");
        checkArgument(!text.startsWith("~"), "starts with ~, which only a shell expands");
        checkArgument(
                text.chars().noneMatch(Character::isISOControl),
                "holds a control character, which a backslash between double quotes can make");
        try {
            return Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(
                    "has letters that this process's locale lacks, unless it runs with LC_ALL=C.UTF-8", e);
        }
    }

    /** A list of texts. A lone text counts as a list of one, unless a comma makes that doubtful. */
    public List<String> texts(String key) {
        List<String> texts = scalars(key);
        if (!get(key).isArray() && texts.stream().anyMatch(text -> text.contains(","))) {
            problem(key, "must be a list", "write it as [\"first\", \"second\"]");
            return List.of();
        }
        return texts;
    }

    /** A list of texts, or one text with commas between them. */
    public List<String> commaSeparated(String key) {
        List<String> texts = scalars(key);
        return get(key).isArray()
                ? texts
                : Splitter.on(',').trimResults().omitEmptyStrings().splitToList(String.join(",", texts));
    }

    public List<String> scalars(String key) {
        return elements(key).stream()
                .flatMap(element -> scalar(key, element).stream())
                .toList();
    }

    private List<JsonNode> elements(String key) {
        JsonNode value = get(key);
        if (value.isArray()) {
            return ImmutableList.copyOf(value);
        }
        return value.isMissingNode() ? List.of() : List.of(value);
    }

    private Optional<String> scalar(String key, JsonNode value) {
        if (!value.isValueNode()) {
            problem(key, "has a list or a table where one value belongs", "write one value, between quotes");
            return Optional.empty();
        }
        String text = value.asText();
        Matcher variable = VARIABLE.matcher(text);
        if (variable.matches()) {
            return variable(key, variable.group(1));
        }
        if (text.indexOf(UNDECODABLE) >= 0) {
            problem(key, "holds bytes that are not UTF-8", "save the file as UTF-8");
            return Optional.empty();
        }
        return Optional.of(text);
    }

    private Optional<String> variable(String key, String name) {
        Optional<String> value = reading.variable(name);
        if (value.isEmpty() && used) {
            problem(key, "the environment variable " + name + " is not set", "export it, or write the value here");
        } else if (value.isPresent() && value.get().indexOf(UNDECODABLE) >= 0) {
            problem(key, "the environment variable " + name + " cannot be decoded", "run with LC_ALL=C.UTF-8");
            return Optional.empty();
        }
        return value;
    }

    private JsonNode get(String key) {
        known.add(key);
        return node.path(key);
    }

    private Section child(String childPath, JsonNode value) {
        Section child = new Section(reading, childPath, value.isObject() ? value : MissingNode.getInstance(), used);
        reading.opened(child);
        return child;
    }

    private String pathOf(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
