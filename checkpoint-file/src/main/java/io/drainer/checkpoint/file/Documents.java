package io.drainer.checkpoint.file;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSortedMap;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.checkpoint.backend.StoredReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The contents of a node's files: JSON objects of a {@code formatVersion} and the fields of a record below. */
final class Documents {
    private static final int FORMAT_VERSION = 1;
    private static final String VERSION_FIELD = "formatVersion";

    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    // Whatever was saved must be readable.
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    /** Exists from the node's first moment, so that a missing file is damage and never means "no checkpoint". */
    record CheckpointFile(String nodeId, @Nullable Saved checkpoint) {}

    record Saved(String upstreamId, String position, Map<String, Checkpoint.Part> parts) {
        Saved {
            requireNonNull(upstreamId);
            requireNonNull(position);
            parts.values().forEach(part -> requireNonNull(part.value()));
        }

        static Saved of(Checkpoint head) {
            return new Saved(head.upstreamId(), head.position().toString(), head.parts());
        }
    }

    record PartsFile(Map<String, Checkpoint.Part> parts) {
        PartsFile {
            parts.values().forEach(part -> requireNonNull(part.value()));
        }
    }

    record ClaimsFile(String nodeId, List<TableName> tables) {
        ClaimsFile {
            tables.forEach(table -> checkArgument(table.schema() != null && table.table() != null));
        }
    }

    record LeaseFile(String nodeId, long epoch, String owner, long renewedAtMillis, StoredReport report) {
        LeaseFile {
            requireNonNull(owner);
            requireNonNull(report.state());
        }
    }

    record FiguresFile(long epoch, Map<String, Long> figures) {
        FiguresFile {
            figures = ImmutableSortedMap.copyOf(figures);
        }
    }

    private Documents() {}

    static byte[] encode(Record document) {
        ObjectNode tree = JSON.createObjectNode().put(VERSION_FIELD, FORMAT_VERSION);
        tree.setAll(JSON.<ObjectNode>valueToTree(document));
        return (tree.toPrettyString() + "\n").getBytes(UTF_8);
    }

    /** Throws {@link StoreException.Unusable} if the file is damaged or newer. */
    static <T extends Record> T read(Path file, Class<T> type) throws IOException {
        JsonNode tree = parse(file);
        requireKnownFormat(file, tree);
        if (!(tree instanceof ObjectNode fields) || tree.path(VERSION_FIELD).intValue() != FORMAT_VERSION) {
            throw Backends.damaged(file.toString(), "it is empty, or not JSON with a format version", null);
        }
        fields.remove(VERSION_FIELD);
        try {
            return JSON.treeToValue(fields, type);
        } catch (JsonProcessingException e) {
            throw Backends.damaged(file.toString(), "a field is missing, unknown or of the wrong type", e);
        }
    }

    /** Refuses a newer file, and lets a damaged one pass. */
    static void requireKnownFormat(Path file) throws IOException {
        requireKnownFormat(file, parse(file));
    }

    private static void requireKnownFormat(Path file, JsonNode tree) {
        Backends.requireKnownFormat(file.toString(), tree.path(VERSION_FIELD).intValue(), FORMAT_VERSION);
    }

    /** The id that a file of any kind or version names, if it can be read that far. */
    static Optional<String> nodeId(Path file) throws IOException {
        return Optional.ofNullable(parse(file).path("nodeId").textValue());
    }

    private static JsonNode parse(Path file) throws IOException {
        String text = new String(Files.readAllBytes(file), UTF_8);
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            return JSON.missingNode();
        }
    }
}
