package io.drainer.tidb.adopt;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Go drainer's checkpoint: the JSON of its row, or the TOML of its file. Keys that mean nothing here are carried
 * along. The node that keeps it current adds two, which the Go drainer ignores when it reads and drops when it writes.
 * So their absence shows that another process has written.
 *
 * @param text exactly as it was read; after a change, the JSON of a row
 * @param fields never changed
 */
record Savepoint(String text, ObjectNode fields) {
    private static final String COMMIT_TS = "commitTS";
    private static final String CONSISTENT = "consistent";
    /** What {@code consistent} was for a few days: 0 after a clean exit, and 1 while running. */
    private static final String STATUS = "status";

    private static final String KEEPER = "adopted-by";
    private static final String ADOPTED_AT = "adopted-at";

    /** In ASCII, because the old table has whatever character set the server gave it. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final Pattern SETTING = Pattern.compile("\\s*([\\w-]+)\\s*=\\s*(\".*\"|[^#]*?)\\s*(?:#.*)?");

    Savepoint {
        JsonNode commitTs = fields.path(COMMIT_TS);
        checkArgument(
                commitTs.isIntegralNumber() && commitTs.canConvertToLong() && commitTs.longValue() >= 0,
                "it has no valid commitTS");
    }

    /** Throws an {@link IllegalArgumentException} if the text is damaged. */
    static Savepoint ofRow(String json) {
        if (parse(json) instanceof ObjectNode fields) {
            return new Savepoint(json, fields);
        }
        throw new IllegalArgumentException("it is not a JSON object");
    }

    /** Read by the line, because binlogctl appends two dates that are not TOML. The oldest files end with tables. */
    static Savepoint ofFile(String toml) {
        ObjectNode fields = JSON.createObjectNode();
        toml.lines()
                .takeWhile(line -> !line.strip().startsWith("["))
                .map(SETTING::matcher)
                .filter(Matcher::matches)
                .forEach(setting -> fields.set(setting.group(1), parse(setting.group(2))));
        return new Savepoint(toml, fields);
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("it cannot be parsed at " + Ascii.truncate(json, 80, "..."), e);
        }
    }

    CommitTimestamp position() {
        return new CommitTimestamp(fields.path(COMMIT_TS).longValue());
    }

    /** Whether the downstream holds nothing after the position. Before 4.0 that was never promised. */
    boolean isConsistent() {
        return fields.has(CONSISTENT)
                ? fields.path(CONSISTENT).booleanValue()
                : fields.path(STATUS).isInt() && fields.path(STATUS).intValue() == 0;
    }

    /** The id of the node that wrote this, if a node did. */
    Optional<String> keeper() {
        return Optional.ofNullable(fields.path(KEEPER).textValue());
    }

    boolean isKeptBy(NodeId node) {
        return keeper().equals(Optional.of(node.value()));
    }

    /** Where the keeper took over. */
    CommitTimestamp adoptedAt() {
        return new CommitTimestamp(fields.path(ADOPTED_AT).asLong(position().value()));
    }

    /** From one node to another, the place where the Go drainer stopped stays on record. */
    Savepoint adoptedBy(NodeId node) {
        return changed(fields.deepCopy()
                .put(KEEPER, node.value())
                .put(ADOPTED_AT, adoptedAt().value()));
    }

    Savepoint at(CommitTimestamp position, boolean consistent) {
        ObjectNode next = fields.deepCopy().put(COMMIT_TS, position.value()).put(CONSISTENT, consistent);
        return changed(next.has(STATUS) ? next.put(STATUS, consistent ? 0 : 1) : next);
    }

    /** Under today's names, and also under those of before 4.0.3 where the row has them, since a script may read either. */
    Savepoint withTsMap(long primary, long secondary) {
        ObjectNode next = fields.deepCopy();
        ObjectNode map = next.get("ts-map") instanceof ObjectNode present ? present : next.putObject("ts-map");
        map.put("primary-ts", primary).put("secondary-ts", secondary);
        if (map.has("master-ts")) {
            map.put("master-ts", primary).put("slave-ts", secondary);
        }
        return changed(next);
    }

    private static Savepoint changed(ObjectNode fields) {
        return new Savepoint(print(fields), fields);
    }

    /** What every row that this node writes holds, and no other row does. */
    static String signature(NodeId node) {
        return "\"%s\":%s".formatted(KEEPER, print(TextNode.valueOf(node.value())));
    }

    /** A JSON scalar is also a TOML one, as long as it escapes no surrogates. */
    String toFile() {
        return fields.properties().stream()
                .map(field -> field.getKey() + " = " + field.getValue() + "\n")
                .collect(joining());
    }

    private static String print(JsonNode value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
