package io.drainer.app.toml;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes. KiB and a bare K are powers of 1024, as in MySQL's options; KB is a power of 1000. */
public final class ByteSize {
    private static final Pattern TEXT = Pattern.compile("([0-9]{1,19}(?:\\.[0-9]{1,2})?)\\h*(?:([kmgt])(i?b|i)?|b)?");

    private ByteSize() {}

    public static long parse(String text) {
        Matcher size = TEXT.matcher(Ascii.toLowerCase(text));
        checkArgument(size.matches(), "is not a size");
        int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
        BigDecimal unit =
                BigDecimal.valueOf("b".equals(size.group(3)) ? 1000 : 1024).pow(power);
        BigInteger bytes = new BigDecimal(size.group(1)).multiply(unit).toBigInteger();
        checkArgument(bytes.signum() > 0, "must be more than zero");
        checkArgument(bytes.bitLength() < Long.SIZE - 1, "is too large");
        return bytes.longValue();
    }
}
