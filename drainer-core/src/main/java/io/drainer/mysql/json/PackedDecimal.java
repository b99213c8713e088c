package io.drainer.mysql.json;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A DECIMAL in a document: precision, scale, and big-endian groups of nine digits counted from the point outwards. The
 * first bit is set in a positive number, and a negative one has all other bits inverted.
 */
final class PackedDecimal {
    static final int GROUP_DIGITS = 9;
    /** As many as the server calculates with, which is more than a column holds. */
    private static final int MOST_GROUPS = 9;

    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private PackedDecimal() {}

    /** An SQL literal with the same value and scale. It always has a point, or the server would read an integer. */
    static String literal(byte[] bytes) {
        BinaryJson.require(bytes.length > 2, "it has a decimal that is cut short");
        int scale = bytes[1] & 0xFF;
        int integerDigits = (bytes[0] & 0xFF) - scale;
        BinaryJson.require(
                integerDigits >= 0
                        && groups(integerDigits) + groups(scale) <= MOST_GROUPS
                        && bytes.length == 2 + length(integerDigits) + length(scale),
                "it has a decimal of an impossible size");
        boolean isNegative = bytes[2] >= 0;
        ByteBuffer in = magnitude(Arrays.copyOfRange(bytes, 2, bytes.length), isNegative);

        StringBuilder digits = new StringBuilder(group(in, integerDigits % GROUP_DIGITS));
        for (int left = integerDigits / GROUP_DIGITS; left > 0; left--) {
            digits.append(group(in, GROUP_DIGITS));
        }
        digits.append('.');
        for (int left = scale; left > 0; left -= GROUP_DIGITS) {
            digits.append(group(in, Math.min(left, GROUP_DIGITS)));
        }
        if (isNegative && CharMatcher.anyOf("0.").matchesAllOf(digits)) {
            throw OpaqueSql.unsupported("a DECIMAL that is minus zero");
        }
        String literal = CharMatcher.is('0').trimLeadingFrom(digits);
        return (isNegative ? "-" : "") + (literal.equals(".") ? "0." : literal);
    }

    private static ByteBuffer magnitude(byte[] packed, boolean isNegative) {
        packed[0] ^= (byte) 0x80;
        for (int index = 0; isNegative && index < packed.length; index++) {
            packed[index] = (byte) ~packed[index];
        }
        return ByteBuffer.wrap(packed);
    }

    private static String group(ByteBuffer in, int digits) {
        if (digits == 0) {
            return "";
        }
        long number = 0;
        for (int index = 0; index < BYTES_FOR_DIGITS[digits]; index++) {
            number = (number << Byte.SIZE) | (in.get() & 0xFF);
        }
        String text = Long.toString(number);
        BinaryJson.require(text.length() <= digits, "it has a decimal with impossible digits");
        return Strings.padStart(text, digits, '0');
    }

    private static int groups(int digits) {
        return (digits + GROUP_DIGITS - 1) / GROUP_DIGITS;
    }

    static int length(int digits) {
        return digits / GROUP_DIGITS * Integer.BYTES + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
    }
}
