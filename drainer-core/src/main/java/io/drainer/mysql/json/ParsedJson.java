package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/**
 * Turns MariaDB's JSON text into a document of MySQL with the same value. MySQL's own parser would drop one of two members
 * with the same key and round a number, and say nothing of either.
 */
public final class ParsedJson {
    private static final int LONGEST_KEY = 0xFFFF;

    private final JsonEncoder out;

    private ParsedJson(int expectedSize) {
        out = new JsonEncoder(expectedSize);
    }

    public static Value.Json of(byte[] text) {
        try {
            ParsedJson parsed = new ParsedJson(text.length);
            return parsed.out.document(parsed.encode(JsonTree.parse(text)));
        } catch (MalformedBytesException e) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON column cannot hold the upstream's text unchanged, because " + e.getMessage(),
                    "make the column LONGTEXT CHARACTER SET utf8mb4 downstream, which takes any text, and start again",
                    e);
        }
    }

    private int encode(JsonTree value) {
        if (value instanceof JsonTree.Members object) {
            List<ByteReader> keys = List.copyOf(object.byKey().keySet());
            keys.forEach(key -> require(key.remaining() <= LONGEST_KEY, "a key is longer than 65535 bytes"));
            List<JsonTree> members = List.copyOf(object.byKey().values());
            return out.container(true, keys, keys.size(), index -> encode(members.get(index)));
        } else if (value instanceof JsonTree.Elements array) {
            return out.container(
                    false,
                    List.of(),
                    array.cells().size(),
                    index -> encode(array.cells().get(index)));
        } else if (value instanceof JsonTree.Quoted string) {
            return out.text(string.utf8());
        }
        JsonTree.Word word = (JsonTree.Word) value;
        if (!word.token().isNumeric()) {
            return out.literal(BinaryJson.LITERALS.indexOf(JsonValue.Literal.valueOf(Ascii.toUpperCase(word.text()))));
        }
        return word.token() == JsonToken.VALUE_NUMBER_INT ? integer(word.text()) : real(word.text());
    }

    /** With the type that MySQL's parser would give it. */
    private int integer(String text) {
        BigInteger number = new BigInteger(text);
        boolean unsigned = number.signum() > 0 && number.bitLength() > Integer.SIZE;
        return number.bitLength() > (unsigned ? Long.SIZE : Long.SIZE - 1)
                ? real(text)
                : out.number(unsigned ? BinaryJson.UINT64 : BinaryJson.INT64, number.longValue());
    }

    /** A double will do if it prints as the same number. */
    private int real(String text) {
        double number = Double.parseDouble(text);
        if (!Double.isFinite(number) || !isSameNumber(text, new JsonValue.Real(number).serverText())) {
            throw new MalformedBytesException("it would round the number " + Ascii.truncate(text, 80, "..."));
        }
        return out.number(BinaryJson.DOUBLE, Double.doubleToLongBits(number));
    }

    private static boolean isSameNumber(String text, String printed) {
        try {
            return new BigDecimal(text).compareTo(new BigDecimal(printed)) == 0;
        } catch (NumberFormatException exponentTooLarge) {
            return false;
        }
    }
}
