package io.drainer.mysql.json;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a document through SQL with nothing lost. A SELECT gives only its text, in which a DECIMAL looks like a DOUBLE and
 * a DATE like a string. So the query also asks for the types of such values, each with its number among all the members of
 * objects, or of arrays. The server lists those container by container, each container before those inside it.
 */
public final class SelectedJson {
    private static final String PLAIN_TYPES = "'OBJECT','ARRAY','STRING','INTEGER','DOUBLE','BOOLEAN','NULL'";

    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** A value as it is printed. Each character of a text or a key stands for one byte, since they need not be valid UTF-8. */
    private record Printed(JsonToken token, String text, List<String> keys, List<Printed> members) {}

    private final Map<String, String> types;
    private int objectMembers;
    private int arrayMembers;

    private SelectedJson(Map<String, String> types) {
        this.types = new HashMap<>(types);
    }

    /** The expression to select beside a JSON column. */
    public static String innerTypes(String column) {
        return "CONCAT('root=', JSON_TYPE(%s), %s, %s, ',end=')"
                .formatted(column, typesOf(column, "$**.*", 'o'), typesOf(column, "$**[*]", 'a'));
    }

    private static String typesOf(String column, String path, char kind) {
        return ("(SELECT IFNULL(GROUP_CONCAT(',%c', place, '=', JSON_TYPE(part) SEPARATOR ''), '') FROM JSON_TABLE(%s, '%s'"
                        + " COLUMNS (place FOR ORDINALITY, part JSON PATH '$')) parts WHERE JSON_TYPE(part) NOT IN (%s))")
                .formatted(kind, column, path, PLAIN_TYPES);
    }

    /** The document, from the column's text and the value of {@link #innerTypes}. */
    public static Value.Json document(byte[] text, byte @Nullable [] innerTypes) {
        if (innerTypes == null) {
            throw unreadable("the list of its inner types exceeds the upstream's max_allowed_packet", null);
        }
        try (JsonParser parser = JSON.createParser(new InputStreamReader(new ByteArrayInputStream(text), ISO_8859_1))) {
            SelectedJson reader = new SelectedJson(
                    Splitter.on(',').withKeyValueSeparator('=').split(new String(innerTypes, US_ASCII)));
            parser.nextToken();
            JsonEncoder.Encoded root = reader.encode(parse(parser), "root");
            checkArgument(reader.types.keySet().equals(Set.of("end")), "its inner types do not fit its text");
            return new Value.Json(new Value.Bytes(root.asDocument()));
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(String.valueOf(e.getMessage()), e);
        }
    }

    private static Printed parse(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (!token.isStructStart()) {
            return new Printed(token, parser.getText(), List.of(), List.of());
        }
        Printed container = new Printed(token, "", new ArrayList<>(), new ArrayList<>());
        while (!parser.nextToken().isStructEnd()) {
            if (parser.currentToken() == JsonToken.FIELD_NAME) {
                container.keys().add(parser.getText());
            } else {
                container.members().add(parse(parser));
            }
        }
        return container;
    }

    private JsonEncoder.Encoded encode(Printed value, String place) {
        String type = requireNonNullElse(types.remove(place), "");
        if (!value.token().isStructStart()) {
            return scalar(value.token(), value.text(), type);
        }
        checkArgument(type.isEmpty() || place.equals("root"), "a container is said to be a %s", type);
        boolean isObject = value.token() == JsonToken.START_OBJECT;
        int size = value.members().size();
        int before = isObject ? objectMembers : arrayMembers;
        objectMembers += isObject ? size : 0;
        arrayMembers += isObject ? 0 : size;
        List<JsonEncoder.Encoded> members = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            members.add(encode(value.members().get(index), (isObject ? "o" : "a") + (before + index + 1)));
        }
        return JsonEncoder.container(
                isObject,
                value.keys().stream().map(key -> key.getBytes(ISO_8859_1)).toList(),
                members);
    }

    private static JsonEncoder.Encoded scalar(JsonToken token, String text, String type) {
        return switch (type) {
            case "UNSIGNED INTEGER" -> JsonEncoder.unsigned(Long.parseUnsignedLong(text));
            case "DECIMAL" -> JsonEncoder.decimal(text);
            case "DATE", "TIME", "DATETIME", "TIMESTAMP" -> JsonEncoder.temporal(type, text);
            case "BLOB", "BIT", "OPAQUE" -> JsonEncoder.opaque(text);
            default ->
                switch (token) {
                    case VALUE_STRING -> JsonEncoder.text(text.getBytes(ISO_8859_1));
                    case VALUE_NUMBER_INT -> JsonEncoder.signed(Long.parseLong(text));
                    case VALUE_NUMBER_FLOAT -> JsonEncoder.real(Double.parseDouble(text));
                    default -> JsonEncoder.literal(JsonValue.Literal.valueOf(Ascii.toUpperCase(text)));
                };
        };
    }

    private static DrainerException unreadable(String why, @Nullable Exception cause) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a JSON value cannot be read exactly: " + why,
                "rewrite the value upstream, or leave its table out with ignore-table",
                cause);
    }
}
