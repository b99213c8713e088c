package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A checkpoint as one line of text, for the copies that are kept outside the store. Like each of its parts, it is a flat
 * JSON object of strings. A part's key there is its name and its version, as in {@code copy/1}.
 */
public final class CheckpointText {
    private static final int VERSION = 1;
    private static final JsonFactory JSON = new JsonFactory();

    private CheckpointText() {}

    public static String print(Checkpoint checkpoint) {
        Map<String, String> fields = new HashMap<>();
        fields.put("version", Integer.toString(VERSION));
        fields.put("upstream", checkpoint.upstreamId());
        fields.put("position", checkpoint.position().toString());
        checkpoint.parts().forEach((name, part) -> fields.put(name + "/" + part.version(), part.value()));
        return toJson(fields);
    }

    /** The inverse of {@link #print}. It refuses text that is damaged, or newer than this release. */
    public static Checkpoint parse(NodeId node, String text) {
        try {
            Map<String, String> fields = fromJson(text);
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

    static DrainerException damaged(NodeId node, RuntimeException cause) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "the checkpoint of node %s is damaged: %s".formatted(node, cause.getMessage()),
                "restore it from a backup, or state the position with 'drainer checkpoint set'",
                cause);
    }

    static String field(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("a part lacks '" + name + "'");
        }
        return value;
    }

    static String toJson(Map<String, String> fields) {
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
        return text.toString();
    }

    static Map<String, String> fromJson(String text) {
        try (JsonParser json = JSON.createParser(text)) {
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
