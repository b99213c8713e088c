package io.drainer.tidb.row;

import com.google.common.math.IntMath;
import java.math.BigDecimal;

/**
 * A decimal datum: precision, scale, then the digits in groups of nine, with the short groups at the two ends. The
 * first bit is flipped, and a negative number has every bit inverted as well.
 */
final class BinaryDecimal {
    private static final int GROUP = 9;
    private static final int MAX_DIGITS = 81;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private final CodecReader in;
    private final boolean negative;
    private boolean first = true;
    private BigDecimal digits = BigDecimal.ZERO;

    private BinaryDecimal(CodecReader in) {
        this.in = in;
        this.negative = in.peek() < 0x80;
    }

    static BigDecimal read(CodecReader in) {
        int precision = in.next();
        int scale = in.next();
        Malformed.unless(
                precision > 0 && precision <= MAX_DIGITS && scale <= precision, "a decimal has an impossible size");
        int whole = precision - scale;
        BinaryDecimal decimal = new BinaryDecimal(in);
        decimal.readGroup(whole % GROUP);
        for (int i = 0; i < whole / GROUP + scale / GROUP; i++) {
            decimal.readGroup(GROUP);
        }
        decimal.readGroup(scale % GROUP);
        return (decimal.negative ? decimal.digits.negate() : decimal.digits).movePointLeft(scale);
    }

    private void readGroup(int count) {
        long group = 0;
        for (int i = 0; i < BYTES_FOR_DIGITS[count]; i++) {
            group = (group << 8) | (in.next() ^ (first ? 0x80 : 0) ^ (negative ? 0xff : 0));
            first = false;
        }
        Malformed.unless(group < IntMath.pow(10, count), "a decimal has more digits than its size");
        digits = digits.movePointRight(count).add(BigDecimal.valueOf(group));
    }
}
