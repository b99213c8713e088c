package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link ResumeState}: one part for each piece that is present, each a flat map in JSON. */
final class CheckpointParts {
    private static final int VERSION = 1;
    private static final String LAST = "last-transaction";
    private static final String PREPARED = "prepared-xa";
    private static final String REPLAY = "replay-window";
    private static final String WRITTEN = "partly-written";
    private static final String INTENT = "ddl-intent";
    private static final String DEFAULTS = "database-defaults";
    private static final String SOURCE_OFFSET = "source-offset";
    private static final String LOG_OFFSET = "output-offset";
    private static final String FILTER = "filter";
    private static final String COPY = "copy";
    private static final String SKIPPED = "skipped";
    private static final String MARK = "mark";
    private static final String PLACEMENT = "placement";
    private static final String UNPROVEN = "unproven";
    private static final ImmutableSet<String> KNOWN = ImmutableSet.of(
            LAST,
            PREPARED,
            REPLAY,
            WRITTEN,
            INTENT,
            DEFAULTS,
            SOURCE_OFFSET,
            LOG_OFFSET,
            FILTER,
            COPY,
            SKIPPED,
            MARK,
            PLACEMENT,
            UNPROVEN);
    private static final JsonFactory JSON = new JsonFactory();

    private CheckpointParts() {}

    static Checkpoint encode(ResumeState state) {
        Progress progress = state.progress();
        Map<String, Map<String, String>> parts = new HashMap<>();
        if (progress.last() != null) {
            parts.put(LAST, Map.of("id", print(progress.last())));
        }
        if (!progress.prepared().isEmpty()) {
            parts.put(PREPARED, Maps.transformValues(progress.prepared(), CheckpointParts::print));
        }
        if (state.replay() != null) {
            Position through = state.replay().through();
            String key = state.replay().atomic() ? "commit" : "through";
            parts.put(REPLAY, through == null ? Map.of() : Map.of(key, through.toString()));
            Map<TableName, Integer> written = state.replay().written();
            if (written != null) {
                parts.put(
                        WRITTEN,
                        written.entrySet().stream()
                                .collect(toImmutableMap(
                                        table -> StoredNames.print(table.getKey()),
                                        table -> table.getValue().toString())));
            }
        }
        if (state.intent() != null) {
            Map<String, String> fields = new HashMap<>();
            fields.put("transaction", state.intent().transaction().toString());
            fields.put("statement", Integer.toString(state.intent().statement()));
            if (state.intent().evidence() != null) {
                fields.put("evidence", state.intent().evidence());
            }
            parts.put(INTENT, fields);
        }
        if (!state.databaseDefaults().isEmpty()) {
            parts.put(DEFAULTS, state.databaseDefaults());
        }
        if (progress.bookmark() != null) {
            parts.put(SOURCE_OFFSET, Map.of("at", progress.bookmark()));
        }
        if (state.logOffset() != null) {
            parts.put(LOG_OFFSET, Map.of("at", state.logOffset()));
        }
        if (state.copy().filter() != null) {
            parts.put(FILTER, Map.of("digest", state.copy().filter()));
        }
        if (state.copy().isUnderWay()) {
            parts.put(COPY, CopyParts.encode(state.copy()));
        }
        if (!state.skips().asked().isEmpty()) {
            parts.put(
                    SKIPPED,
                    state.skips().asked().entrySet().stream()
                            .collect(toImmutableMap(
                                    skip -> skip.getKey().toString(),
                                    skip -> skip.getValue().toString())));
        }
        if (state.stamp() != null) {
            parts.put(MARK, Map.of("stamp", state.stamp()));
        }
        if (!state.placement().equals(Placement.UNKNOWN)) {
            parts.put(PLACEMENT, state.placement().toFields());
        }
        if (!state.doubts().isEmpty()) {
            parts.put(UNPROVEN, Doubt.toFields(state.doubts()));
        }
        return new Checkpoint(
                progress.upstreamId(), progress.position(), Maps.transformValues(parts, CheckpointParts::toPart));
    }

    static ResumeState decode(NodeId node, Checkpoint checkpoint) {
        checkpoint.parts().forEach((name, part) -> {
            if (!KNOWN.contains(name) || part.version() != VERSION) {
                throw new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "the checkpoint of node %s has the part '%s' in version %d, which this release does not know"
                                .formatted(node, name, part.version()),
                        "run the newer release that wrote it");
            }
        });
        try {
            Map<String, Map<String, String>> parts =
                    Maps.transformValues(checkpoint.parts(), CheckpointParts::toFields);
            Map<String, String> last = parts.get(LAST);
            Map<String, String> replay = parts.get(REPLAY);
            Map<String, String> intent = parts.get(INTENT);
            Map<String, String> filter = parts.get(FILTER);
            Map<String, String> mark = parts.get(MARK);
            return new ResumeState(
                    new Progress(
                            checkpoint.upstreamId(),
                            checkpoint.position(),
                            last == null ? null : parseId(field(last, "id")),
                            Maps.transformValues(parts.getOrDefault(PREPARED, Map.of()), CheckpointParts::parseId),
                            offset(parts.get(SOURCE_OFFSET))),
                    replay == null ? null : parseWindow(replay, parts.get(WRITTEN)),
                    intent == null
                            ? null
                            : new ResumeState.DdlIntent(
                                    Position.parse(field(intent, "transaction")),
                                    Integer.parseInt(field(intent, "statement")),
                                    intent.get("evidence")),
                    parts.getOrDefault(DEFAULTS, Map.of()),
                    offset(parts.get(LOG_OFFSET)),
                    CopyParts.decode(
                            filter == null ? null : field(filter, "digest"), parts.getOrDefault(COPY, Map.of())),
                    new Skips(parts.getOrDefault(SKIPPED, Map.of()).entrySet().stream()
                            .collect(toImmutableMap(
                                    skip -> Position.parse(skip.getKey()), skip -> Instant.parse(skip.getValue())))),
                    mark == null ? null : field(mark, "stamp"),
                    Placement.of(parts.getOrDefault(PLACEMENT, Map.of())),
                    Doubt.of(parts.getOrDefault(UNPROVEN, Map.of())));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw damaged(node, e);
        }
    }

    /** A whole checkpoint as one flat map, in which a part's key is its name and its version, as in {@code copy/1}. */
    static String print(Checkpoint checkpoint) {
        Map<String, String> fields = new HashMap<>();
        fields.put("version", Integer.toString(VERSION));
        fields.put("upstream", checkpoint.upstreamId());
        fields.put("position", checkpoint.position().toString());
        checkpoint.parts().forEach((name, part) -> fields.put(name + "/" + part.version(), part.value()));
        return toPart(fields).value();
    }

    static Checkpoint parse(NodeId node, String text) {
        try {
            Map<String, String> fields = toFields(new Checkpoint.Part(VERSION, text));
            Backends.requireKnownFormat(
                    "a copy of the checkpoint of node " + node, Integer.parseInt(field(fields, "version")), VERSION);
            Map<String, Checkpoint.Part> parts = new HashMap<>();
            fields.forEach((key, value) -> {
                int slash = key.lastIndexOf('/');
                if (slash >= 0) {
                    parts.put(
                            key.substring(0, slash),
                            new Checkpoint.Part(Integer.parseInt(key.substring(slash + 1)), value));
                }
            });
            return new Checkpoint(field(fields, "upstream"), Position.parse(field(fields, "position")), parts);
        } catch (IllegalArgumentException e) {
            throw damaged(node, e);
        }
    }

    private static DrainerException damaged(NodeId node, RuntimeException cause) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "the checkpoint of node %s is damaged: %s".formatted(node, cause.getMessage()),
                "restore it from a backup, or state the position with 'drainer checkpoint set'",
                cause);
    }

    private static ResumeState.ReplayWindow parseWindow(
            Map<String, String> part, @Nullable Map<String, String> written) {
        boolean atomic = part.containsKey("commit");
        return new ResumeState.ReplayWindow(
                part.isEmpty() ? null : Position.parse(field(part, atomic ? "commit" : "through")),
                atomic,
                written == null
                        ? null
                        : written.entrySet().stream()
                                .collect(toImmutableMap(
                                        table -> StoredNames.parse(table.getKey()),
                                        table -> Integer.valueOf(table.getValue()))));
    }

    private static @Nullable String offset(@Nullable Map<String, String> part) {
        return part == null ? null : field(part, "at");
    }

    private static String print(TransactionId id) {
        return id.commitMicros() + " " + id.length() + " " + id.position();
    }

    private static TransactionId parseId(String text) {
        List<String> fields = Splitter.on(' ').limit(3).splitToList(text);
        checkArgument(fields.size() == 3, "'%s' does not name a transaction", text);
        return new TransactionId(
                Position.parse(fields.get(2)), Long.parseLong(fields.get(0)), Long.parseLong(fields.get(1)));
    }

    private static String field(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("a part lacks '" + name + "'");
        }
        return value;
    }

    private static Checkpoint.Part toPart(Map<String, String> fields) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            for (Map.Entry<String, String> field : new TreeMap<>(fields).entrySet()) {
                json.writeStringField(field.getKey(), field.getValue());
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Checkpoint.Part(VERSION, text.toString());
    }

    private static Map<String, String> toFields(Checkpoint.Part part) {
        try (JsonParser json = JSON.createParser(part.value())) {
            checkArgument(json.nextToken() == JsonToken.START_OBJECT, "a part is not a JSON object");
            Map<String, String> fields = new HashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                String value = json.nextTextValue();
                checkArgument(value != null, "'%s' is not a string", name);
                fields.put(name, value);
            }
            return fields;
        } catch (IOException e) {
            throw new IllegalArgumentException("a part is not JSON", e);
        }
    }
}
