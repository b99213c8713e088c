package io.drainer.app.toml;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for {@link Section#parse}. Each refuses a value with an IllegalArgumentException whose message is the fault. */
public final class Parsers {
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,19}(?:\\.[0-9]{1,2})?)\\h*(?:([kmgt])(i?b|i)?|b)?");

    private Parsers() {}

    /** The parser of whole numbers from {@code least} to {@code most}. */
    public static Function<String, Long> between(long least, long most) {
        String fault = "is not a whole number from " + least + " to " + most;
        return text -> {
            Long number = Longs.tryParse(text);
            checkArgument(number != null && number >= least && number <= most, fault);
            return number;
        };
    }

    /** KiB and a bare K are powers of 1024, as in MySQL's options; KB is a power of 1000. */
    public static long size(String text) {
        Matcher size = SIZE.matcher(Ascii.toLowerCase(text));
        checkArgument(size.matches(), "is not a size");
        int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
        BigDecimal base = BigDecimal.valueOf("b".equals(size.group(3)) ? 1000 : 1024);
        BigInteger bytes =
                new BigDecimal(size.group(1)).multiply(base.pow(power)).toBigInteger();
        checkArgument(bytes.signum() > 0, "must be more than zero");
        checkArgument(bytes.bitLength() < Long.SIZE - 1, "is too large");
        return bytes.longValue();
    }

    /** The message does not quote the text, which may be a URL with a password. */
    public static HostAndPort address(String text) {
        checkArgument(text.matches("([\\w.-]+|\\[[0-9A-Fa-f:.]+]):[1-9][0-9]{0,4}"), "is not a host and a port");
        return HostAndPort.fromString(text);
    }

    static Path absolutePath(String text) {
        checkArgument(!text.isEmpty(), "is empty");
        checkArgument(!text.startsWith("~"), "starts with ~, which only a shell expands");
        checkArgument(
                text.chars().noneMatch(Character::isISOControl),
                "holds a control character, which a backslash between double quotes can make");
        try {
            return Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(
                    "has letters that this process's locale lacks, unless it runs with LC_ALL=C.UTF-8", e);
        }
    }
}
