package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.drainer.checkpoint.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What each part of a checkpoint holds: a flat JSON object of strings. Damage is an {@link IllegalArgumentException}. */
final class Fields {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            // A mark holds each whole part as one string, and whatever was saved must be readable.
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private Fields() {}

    /** Either half of a name may hold a dot, so those of the database are escaped. */
    static String printName(TableName name) {
        return name.schema().replace("%", "%25").replace(".", "%2E") + "." + name.table();
    }

    static TableName parseName(String text) {
        int dot = text.indexOf('.');
        checkArgument(dot > 0, "'%s' does not name a table", text);
        return new TableName(text.substring(0, dot).replace("%2E", ".").replace("%25", "%"), text.substring(dot + 1));
    }

    /** Converts a map to fields, or back. */
    static <K, V, L, W> Map<L, W> convert(Map<K, V> map, Function<K, L> key, Function<V, W> value) {
        return map.entrySet().stream()
                .collect(toImmutableMap(entry -> key.apply(entry.getKey()), entry -> value.apply(entry.getValue())));
    }

    static String field(Map<String, String> fields, String name) {
        String value = fields.get(name);
        checkArgument(value != null, "a part lacks '%s'", name);
        return value;
    }

    static String toJson(Map<String, String> fields) {
        try {
            return JSON.writeValueAsString(new TreeMap<>(fields));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
