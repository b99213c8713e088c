package io.drainer.mysql.json;

import com.google.common.base.CharMatcher;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.Decimals;
import io.drainer.mysql.codec.MalformedBytesException;

/** A DECIMAL in a document: its precision, its scale, and the bytes that {@link Decimals} reads. */
final class PackedDecimal {

    /** As many as the server calculates with, which is more than a column holds. */
    private static final int MOST_GROUPS = 9;

    private PackedDecimal() {}

    /** An SQL literal with the same value and scale. It always has a point, or the server would read an integer. */
    static String literal(byte[] bytes) {
        BinaryJson.require(bytes.length > 2, "it has a decimal that is cut short");
        int scale = bytes[1] & 0xFF;
        int integerDigits = (bytes[0] & 0xFF) - scale;
        BinaryJson.require(
                integerDigits >= 0
                        && groups(integerDigits) + groups(scale) <= MOST_GROUPS
                        && bytes.length == 2 + Decimals.bytesFor(integerDigits) + Decimals.bytesFor(scale),
                "it has a decimal of an impossible size");
        String text = text(bytes, integerDigits + scale, scale);
        boolean isNegative = text.startsWith("-");
        String digits = text.substring(isNegative ? 1 : 0) + (scale == 0 ? "." : "");
        if (isNegative && CharMatcher.anyOf("0.").matchesAllOf(digits)) {
            throw OpaqueSql.unsupported("a DECIMAL that is minus zero");
        }
        String literal = CharMatcher.is('0').trimLeadingFrom(digits);
        return (isNegative ? "-" : "") + (literal.equals(".") ? "0." : literal);
    }

    private static String text(byte[] bytes, int precision, int scale) {
        try {
            return Decimals.read(new ByteReader(bytes, 2, bytes.length), precision, scale);
        } catch (MalformedBytesException e) {
            throw BinaryJson.damaged("it has a decimal with impossible digits");
        }
    }

    private static int groups(int digits) {
        return (digits + Decimals.GROUP - 1) / Decimals.GROUP;
    }
}
