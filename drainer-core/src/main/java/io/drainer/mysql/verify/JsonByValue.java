package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Hashes the text of a JSON document so that any two come out the same if their values are. Servers order keys in
 * their own ways and escape other characters. TiDB prints 1e20 in full, it and MySQL 5.7 print 1.0 as 1, and MariaDB keeps
 * whatever text it was given.
 */
final class JsonByValue {
    private static final ObjectMapper READER = new ObjectMapper(JsonFactory.builder()
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                    .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** How MySQL prints a value of a binary type. It breaks the lines of that, and 5.7 does not escape the breaks. */
    private static final Pattern OPAQUE = Pattern.compile("base64:type\\d+:");

    private JsonByValue() {}

    static byte[] digest(byte[] text) {
        Hasher hasher = Hashing.sha256().newHasher();
        try {
            put(hasher, READER.readTree(text));
        } catch (IOException | NumberFormatException unreadable) {
            // MySQL can hold a string that is not UTF-8, and text can have a key twice, or be no JSON at all. Only the
            // very same text is equal to such a document.
            hasher.putInt(-1).putBytes(text);
        }
        return hasher.hash().toString().getBytes(US_ASCII);
    }

    private static void put(Hasher hasher, JsonNode value) {
        put(hasher, value.getNodeType().name());
        hasher.putInt(value.size());
        if (value.isObject()) {
            for (Map.Entry<String, JsonNode> member :
                    ImmutableList.sortedCopyOf(Map.Entry.<String, JsonNode>comparingByKey(), value.properties())) {
                put(hasher, member.getKey());
                put(hasher, member.getValue());
            }
        } else if (value.isArray()) {
            value.forEach(element -> put(hasher, element));
        } else if (value.isNumber()) {
            put(hasher, number(value).stripTrailingZeros().toString());
        } else {
            String text = value.asText();
            put(hasher, OPAQUE.matcher(text).lookingAt() ? text.replace("\n", "") : text);
        }
    }

    /** Java may print a double with other digits than a server does, which gives the fewest that tell it from the next. */
    private static BigDecimal number(JsonNode value) {
        BigDecimal written = value.decimalValue();
        double nearest = written.doubleValue();
        boolean isDouble = !value.isIntegralNumber()
                && Double.isFinite(nearest)
                && nearest != 0
                && (BigDecimal.valueOf(nearest).compareTo(written) == 0 || Math.abs(nearest) < Double.MIN_NORMAL);
        return isDouble ? new BigDecimal(NumberOutput.toString(nearest, true)) : written;
    }

    private static void put(Hasher hasher, String text) {
        hasher.putInt(text.length()).putUnencodedChars(text);
    }
}
