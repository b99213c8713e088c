package io.drainer.mysql.codec;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.base.Splitter;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes DECIMAL values. They are big-endian groups of nine digits, counted outwards from the point, so the first and the
 * last group may be shorter. The first bit is set unless the value is negative, in which case all others are inverted.
 */
public final class Decimals {
    public static final int GROUP = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    private static final Pattern PLAIN = Pattern.compile("(-?)(\\d+)\\.?(\\d*)");

    private Decimals() {}

    public static String read(ByteReader row, int precision, int scale) {
        int whole = precision - scale;
        byte[] bytes = row.bytes(bytesFor(whole) + (long) bytesFor(scale));
        boolean negative = bytes[0] >= 0;
        ByteReader groups = new ByteReader(flipped(bytes, negative));
        StringBuilder text = new StringBuilder(precision + 3).append('0');
        appendGroup(text, groups, whole % GROUP);
        for (int group = 0; group < whole / GROUP; group++) {
            appendGroup(text, groups, GROUP);
        }
        int zeros = 0;
        while (zeros < whole && text.charAt(zeros) == '0') {
            zeros++;
        }
        text.replace(0, zeros, negative ? "-" : "");
        if (scale > 0) {
            text.append('.');
        }
        for (int left = scale; left > 0; left -= GROUP) {
            appendGroup(text, groups, Math.min(left, GROUP));
        }
        return text.toString();
    }

    /** The precision, the scale, and the digits of a number in plain text, as a JSON document holds them. */
    public static byte[] withSize(String text) {
        Matcher parts = PLAIN.matcher(text);
        require(parts.matches(), "a decimal is malformed");
        String fraction = parts.group(3);
        String whole = parts.group(2).equals("0") && !fraction.isEmpty() ? "" : parts.group(2);
        int lead = whole.length() % GROUP;
        ByteArrayDataOutput groups = ByteStreams.newDataOutput();
        for (String run : List.of(whole.substring(0, lead), whole.substring(lead), fraction)) {
            for (String digits : Splitter.fixedLength(GROUP).omitEmptyStrings().split(run)) {
                int length = bytesFor(digits.length());
                groups.write(Ints.toByteArray(Integer.parseInt(digits)), Integer.BYTES - length, length);
            }
        }
        byte[] size = {(byte) (whole.length() + fraction.length()), (byte) fraction.length()};
        return Bytes.concat(size, flipped(groups.toByteArray(), text.startsWith("-")));
    }

    /** Turns the groups into their stored form, or back. */
    private static byte[] flipped(byte[] bytes, boolean negative) {
        bytes[0] ^= (byte) 0x80;
        for (int index = 0; negative && index < bytes.length; index++) {
            bytes[index] = (byte) ~bytes[index];
        }
        return bytes;
    }

    public static int bytesFor(int digits) {
        return digits / GROUP * BYTES_FOR_DIGITS[GROUP] + BYTES_FOR_DIGITS[digits % GROUP];
    }

    private static void appendGroup(StringBuilder text, ByteReader groups, int digits) {
        if (digits > 0) {
            Digits.append(text, groups.bigEndian(BYTES_FOR_DIGITS[digits]), digits);
        }
    }
}
