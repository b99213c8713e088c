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
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.Decimals;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.codec.PackedTime;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a document through SQL with nothing lost. A SELECT gives only its text, in which a DECIMAL looks like a DOUBLE and
 * a DATE like a string. So the query also asks for the types of such values, each with its number among all the members of
 * objects, or of arrays. The server lists those container by container, each container before those inside it.
 */
public final class SelectedJson {
    private static final String PLAIN_TYPES = "'OBJECT','ARRAY','STRING','INTEGER','DOUBLE','BOOLEAN','NULL'";

    /** Enough for the members that fit into a packet of 1 GiB, at five bytes each. */
    private static final int OCTAL_DIGITS = 10;

    private static final String DIGITS = IntStream.range(0, 8)
            .mapToObj(digit -> "SELECT " + digit + " AS n")
            .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private static final Pattern OPAQUE = Pattern.compile("base64:type(\\d+):(.*)", Pattern.DOTALL);

    /** A value as it is printed. Each character of a text stands for one byte, since it need not be valid UTF-8. */
    private record Printed(JsonToken token, String text, List<ByteReader> keys, List<Printed> members) {}

    private final Map<String, String> types;
    private final JsonEncoder out;
    private int objectMembers;
    private int arrayMembers;

    private SelectedJson(String innerTypes, int expectedSize) {
        this.types = new HashMap<>(Splitter.on(',').withKeyValueSeparator('=').split(innerTypes));
        this.out = new JsonEncoder(expectedSize);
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

    /** For a server without JSON_TABLE: the columns that a derived table needs beside a JSON column, which it calls {@code alias}. */
    public static String memberLists(String column, String alias) {
        return "JSON_EXTRACT(%1$s, '$**.*') AS %2$so, JSON_EXTRACT(%1$s, '$**[*]') AS %2$sa".formatted(column, alias);
    }

    /** The same as {@link #innerTypes}, from a derived table with the {@link #memberLists}. */
    public static String innerTypesOfLists(String alias) {
        return "CONCAT('root=', JSON_TYPE(%s), %s, %s, ',end=')"
                .formatted(alias, typesOfList(alias, 'o'), typesOfList(alias, 'a'));
    }

    /**
     * Counts through the list with a table for each digit of the place. Each digit's condition ends the count early. MySQL 5.7
     * prints a whole DOUBLE like an integer, so those are named too.
     */
    private static String typesOfList(String alias, char kind) {
        String list = alias + kind;
        List<String> tables = new ArrayList<>();
        List<String> conditions = new ArrayList<>();
        String place = "0";
        for (int digit = OCTAL_DIGITS - 1; digit >= 0; digit--) {
            place += " + d%d.n * %d".formatted(digit, 1L << (3 * digit));
            tables.add(DIGITS + " d" + digit);
            conditions.add("%s < JSON_LENGTH(%s)".formatted(place, list));
        }
        String part = "JSON_EXTRACT(%s, CONCAT('$[', %s, ']'))".formatted(list, place);
        conditions.add("IF(JSON_TYPE(%1$s) = 'DOUBLE', INSTR(%1$s, '.') = 0, JSON_TYPE(%1$s) NOT IN (%2$s))"
                .formatted(part, PLAIN_TYPES));
        return "IF(%s IS NULL, '', (SELECT IFNULL(GROUP_CONCAT(',%c', 1 + %s, '=', JSON_TYPE(%s) SEPARATOR ''), '') FROM %s WHERE %s))"
                .formatted(
                        list,
                        kind,
                        place,
                        part,
                        String.join(" STRAIGHT_JOIN ", tables),
                        String.join(" AND ", conditions));
    }

    /** The document, from the column's text and the value of {@link #innerTypes}. */
    public static Value.Json document(byte[] text, byte @Nullable [] innerTypes) {
        if (innerTypes == null) {
            throw unreadable("the list of its inner types exceeds the upstream's max_allowed_packet", null);
        }
        try (JsonParser parser = JSON.createParser(new InputStreamReader(new ByteArrayInputStream(text), ISO_8859_1))) {
            SelectedJson reader = new SelectedJson(new String(innerTypes, US_ASCII), text.length);
            parser.nextToken();
            int type = reader.encode(parse(parser), "root");
            checkArgument(reader.types.keySet().equals(Set.of("end")), "its inner types do not fit its text");
            return reader.out.document(type);
        } catch (IOException | IllegalArgumentException | MalformedBytesException e) {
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
                container.keys().add(bytesOf(parser.getText()));
            } else {
                container.members().add(parse(parser));
            }
        }
        return container;
    }

    private int encode(Printed value, String place) {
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
        return out.container(
                isObject,
                value.keys(),
                size,
                index -> encode(value.members().get(index), (isObject ? "o" : "a") + (before + index + 1)));
    }

    private int scalar(JsonToken token, String text, String type) {
        return switch (type) {
            case "UNSIGNED INTEGER" -> out.number(BinaryJson.UINT64, Long.parseUnsignedLong(text));
            case "DOUBLE" -> out.number(BinaryJson.DOUBLE, Double.doubleToLongBits(Double.parseDouble(text)));
            case "DECIMAL" -> out.opaque(OpaqueValue.DECIMAL, new ByteReader(Decimals.withSize(text)));
            case "DATE" -> out.temporal(OpaqueValue.DATE, PackedTime.parseDateTime(text));
            case "DATETIME" -> out.temporal(OpaqueValue.DATETIME, PackedTime.parseDateTime(text));
            case "TIMESTAMP" -> out.temporal(OpaqueValue.TIMESTAMP, PackedTime.parseDateTime(text));
            case "TIME" -> out.temporal(OpaqueValue.TIME, PackedTime.parseTime(text));
            case "BLOB", "BIT", "OPAQUE" -> {
                Matcher parts = OPAQUE.matcher(text);
                checkArgument(parts.matches(), "its inner types do not fit its text");
                byte[] bytes = Base64.getMimeDecoder().decode(parts.group(2));
                yield out.opaque(Integer.parseInt(parts.group(1)), new ByteReader(bytes));
            }
            default ->
                switch (token) {
                    case VALUE_STRING -> out.text(bytesOf(text));
                    case VALUE_NUMBER_INT -> out.number(BinaryJson.INT64, Long.parseLong(text));
                    case VALUE_NUMBER_FLOAT ->
                        out.number(BinaryJson.DOUBLE, Double.doubleToLongBits(Double.parseDouble(text)));
                    default ->
                        out.literal(BinaryJson.LITERALS.indexOf(JsonValue.Literal.valueOf(Ascii.toUpperCase(text))));
                };
        };
    }

    private static ByteReader bytesOf(String text) {
        return new ByteReader(text.getBytes(ISO_8859_1));
    }

    private static DrainerException unreadable(String why, @Nullable Exception cause) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a JSON value cannot be read exactly: " + why,
                "rewrite the value upstream, or leave its table out with ignore-table",
                cause);
    }
}
