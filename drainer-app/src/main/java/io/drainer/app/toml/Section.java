package io.drainer.app.toml;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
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
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One table of the file, possibly an absent one. Asking for a key is what makes it a known key, so readers ask for all
 * of theirs whatever they have found so far. A getter gives nothing for an absent value, and also for a bad one, which
 * it reports. Every scalar is read through its text, so that {@code 3306}, {@code "3306"} and an environment variable
 * are the same.
 */
public final class Section {
    public static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}");
    private static final char UNDECODABLE = 0xFFFD;

    private final Findings findings;
    private final String path;
    private final JsonNode node;
    private final Set<String> known = new LinkedHashSet<>();
    private final Map<String, Section> children = new HashMap<>();
    private boolean used;

    private Section(Findings findings, String path, JsonNode node, boolean used) {
        this.findings = findings;
        this.path = path;
        this.node = node.isObject() ? node : MissingNode.getInstance();
        this.used = used;
        findings.opened(this);
    }

    public static Section root(Findings findings, JsonNode tree) {
        return new Section(findings, "", tree, true);
    }

    public Findings findings() {
        return findings;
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

    public void ignore(String reason, String... keys) {
        ignore(reason, List.of(keys));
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

    /** For a key whose user would be misled by a mere notice. */
    public void refuse(String key, String fault, String remedy) {
        if (isSet(key)) {
            problem(key, fault, remedy);
        }
    }

    public void problem(String key, String fault, String remedy) {
        findings.problem(pathOf(key), fault, remedy);
    }

    public void notice(String key, String text) {
        findings.notice(pathOf(key), text);
    }

    public Section table(String key) {
        JsonNode value = get(key);
        if (!value.isObject() && !value.isMissingNode()) {
            problem(key, "must be a table", "write [%s] on a line, and its keys below".formatted(pathOf(key)));
        }
        return children.computeIfAbsent(key, unused -> new Section(findings, pathOf(key), value, used));
    }

    /** A list of tables. One that is written with single brackets counts as a list of one. */
    public List<Section> tables(String key) {
        List<Section> tables = new ArrayList<>();
        for (JsonNode element : elements(key)) {
            if (!element.isObject()) {
                problem(key, "must be a list of tables", "start each with a line [[%s]]".formatted(pathOf(key)));
                return List.of();
            }
            tables.add(new Section(findings, "%s[%d]".formatted(pathOf(key), tables.size() + 1), element, used));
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
        value.ifPresent(findings.secrets()::hide);
        return value;
    }

    /**
     * The text without surrounding space, converted.
     *
     * @param parser refuses a value with an IllegalArgumentException whose message is the fault
     */
    public <T> Optional<T> parse(String key, Function<String, T> parser, String remedy) {
        return text(key).flatMap(text -> attempt(key, () -> parser.apply(text.strip()), remedy));
    }

    /** As {@link #parse}, where a literal "" means none. */
    public <T> Optional<T> parseIfSet(String key, Function<String, T> parser, String remedy) {
        return isSet(key) ? parse(key, parser, remedy) : Optional.empty();
    }

    /** As {@link #parse}, for each of {@link #commaSeparated}. */
    public <T> List<T> parseEach(String key, Function<String, T> parser, String remedy) {
        Stream<T> values = commaSeparated(key).stream().map(String::strip).map(parser);
        return attempt(key, values::toList, remedy).orElse(List.of());
    }

    /** Reports an IllegalArgumentException of the conversion as the key's fault. */
    @CanIgnoreReturnValue
    public <T> Optional<T> attempt(String key, Supplier<T> conversion, String remedy) {
        try {
            return Optional.of(conversion.get());
        } catch (IllegalArgumentException e) {
            problem(key, String.valueOf(e.getMessage()), remedy);
            return Optional.empty();
        }
    }

    /** One of the given lower-case words, in any case. */
    public <T> Optional<T> choice(String key, Map<String, T> choices) {
        Function<String, T> parser = word -> {
            T choice = choices.get(Ascii.toLowerCase(word));
            checkArgument(choice != null, "\"%s\" is not supported", Ascii.truncate(word, 40, "..."));
            return choice;
        };
        return parse(key, parser, "write one of: " + String.join(", ", choices.keySet()));
    }

    public Optional<Long> number(String key, long least, long most, String remedy) {
        return parse(key, Parsers.between(least, most), remedy);
    }

    public Optional<Long> size(String key) {
        return parse(key, Parsers::size, "write a size such as \"64MiB\" or \"10 GB\", or a number of bytes");
    }

    public Optional<Boolean> flag(String key) {
        return choice(key, ImmutableMap.of("true", true, "false", false));
    }

    /** An absolute path. A literal "" means none. */
    public Optional<Path> file(String key) {
        return parseIfSet(
                key, Parsers::absolutePath, "write a path that is absolute, or relative to the working directory");
    }

    /** As {@link #file}, for a folder that is made when it is needed. */
    public Path folder(String key, Path otherwise) {
        Path folder = file(key).orElse(otherwise);
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            problem(key, folder + " is not a folder", "name a folder, which need not exist yet");
        }
        return folder;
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
        return get(key).isArray() ? texts : COMMAS.splitToList(String.join(",", texts));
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
        Optional<String> value = findings.variable(name);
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

    private String pathOf(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
