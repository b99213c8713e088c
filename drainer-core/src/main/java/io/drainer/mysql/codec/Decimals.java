package io.drainer.mysql.codec;

/**
 * Reads DECIMAL values. They are big-endian groups of nine digits, counted outwards from the point, so the first and the
 * last group may be shorter. The first bit is set unless the value is negative, in which case all others are inverted.
 */
public final class Decimals {
    public static final int GROUP = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private Decimals() {}

    public static String read(ByteReader row, int precision, int scale) {
        int whole = precision - scale;
        byte[] bytes = row.bytes(bytesFor(whole) + (long) bytesFor(scale));
        boolean negative = bytes[0] >= 0;
        bytes[0] = (byte) (bytes[0] ^ 0x80);
        for (int index = 0; negative && index < bytes.length; index++) {
            bytes[index] = (byte) ~bytes[index];
        }
        ByteReader groups = new ByteReader(bytes);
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

    public static int bytesFor(int digits) {
        return digits / GROUP * BYTES_FOR_DIGITS[GROUP] + BYTES_FOR_DIGITS[digits % GROUP];
    }

    private static void appendGroup(StringBuilder text, ByteReader groups, int digits) {
        if (digits > 0) {
            Digits.append(text, groups.bigEndian(BYTES_FOR_DIGITS[digits]), digits);
        }
    }
}
