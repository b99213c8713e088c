package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.google.common.base.Utf8;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** JSON text taken apart, with every digit of its numbers, and the members of its objects in MySQL's order. */
sealed interface JsonTree {
    JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    record Members(SortedMap<ByteReader, JsonTree> byKey) implements JsonTree {}

    record Elements(List<JsonTree> cells) implements JsonTree {}

    record Quoted(ByteReader utf8) implements JsonTree {}

    /** A number, {@code true}, {@code false} or {@code null}. */
    record Word(JsonToken token, String text) implements JsonTree {}

    /** Throws a {@link MalformedBytesException} for text that is not one document which MySQL could hold whole. */
    static JsonTree parse(byte[] text) {
        require(Utf8.isWellFormed(text), "it is not UTF-8");
        // Given bytes, the parser would guess their encoding.
        try (JsonParser parser = JSON.createParser(new String(text, UTF_8))) {
            require(parser.nextToken() != null, "it is empty");
            JsonTree root = read(parser, 1);
            require(parser.nextToken() == null, "something follows its end");
            return root;
        } catch (JsonProcessingException e) {
            throw new MalformedBytesException("it is not valid JSON (" + e.getOriginalMessage() + ")");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonTree read(JsonParser parser, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (!token.isStructStart()) {
            return token == JsonToken.VALUE_STRING
                    ? new Quoted(utf8(parser.getText()))
                    : new Word(token, parser.getText());
        }
        require(depth <= JsonContainer.MAX_DEPTH, "it is nested more than " + JsonContainer.MAX_DEPTH + " deep");
        if (token == JsonToken.START_ARRAY) {
            List<JsonTree> cells = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                cells.add(read(parser, depth + 1));
            }
            return new Elements(cells);
        }
        SortedMap<ByteReader, JsonTree> members = new TreeMap<>(JsonContainer.KEY_ORDER);
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String key = parser.currentName();
            parser.nextToken();
            if (members.put(utf8(key), read(parser, depth + 1)) != null) {
                throw new MalformedBytesException("an object has the key \"" + key + "\" twice");
            }
        }
        return new Members(members);
    }

    private static ByteReader utf8(String text) {
        require(
                text.codePoints().noneMatch(letter -> Character.getType(letter) == Character.SURROGATE),
                "a string has half of a surrogate pair");
        return new ByteReader(text.getBytes(UTF_8));
    }

    /** In the layout of {@link PrintedJson#verbatim}. */
    default void print(ByteArrayBuilder text) {
        String separator = "";
        if (this instanceof Members object) {
            text.append('{');
            for (Map.Entry<ByteReader, JsonTree> member : object.byKey.entrySet()) {
                text.write(separator.getBytes(US_ASCII));
                text.write(PrintedJson.quoted(member.getKey()));
                text.write(": ".getBytes(US_ASCII));
                member.getValue().print(text);
                separator = ", ";
            }
            text.append('}');
        } else if (this instanceof Elements array) {
            text.append('[');
            for (JsonTree cell : array.cells) {
                text.write(separator.getBytes(US_ASCII));
                cell.print(text);
                separator = ", ";
            }
            text.append(']');
        } else {
            text.write(
                    this instanceof Quoted string
                            ? PrintedJson.quoted(string.utf8)
                            : ((Word) this).text.getBytes(US_ASCII));
        }
    }
}
