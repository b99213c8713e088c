package io.drainer.tidb.row;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text in which TiDB records a column's default. Each method throws IllegalArgumentException on other text. */
final class DefaultText {
    private static final Pattern DATE_TIME =
            Pattern.compile("(\\d{4})-(\\d\\d?)-(\\d\\d?)(?: (\\d\\d?):(\\d\\d?):(\\d\\d?)(?:\\.(\\d{1,6}))?)?");
    private static final Pattern TIME = Pattern.compile("(-?)(\\d{1,3}):(\\d\\d?):(\\d\\d?)(?:\\.(\\d{1,6}))?");

    private DefaultText() {}

    static long integer(String text) {
        return new BigDecimal(text.strip()).setScale(0, RoundingMode.HALF_UP).longValue();
    }

    static long year(String text) {
        long year = integer(text);
        if (year == 0 || year > 99) {
            return year;
        }
        return year + (year < 70 ? 2000 : 1900);
    }

    static long enumIndex(String text, List<String> members) {
        return text.isEmpty() && !members.contains("") ? 0 : indexOf(text, members) + 1L;
    }

    static long setBits(String text, List<String> members) {
        long bits = 0;
        for (String member : Splitter.on(',').omitEmptyStrings().split(text)) {
            bits |= 1L << indexOf(member, members);
        }
        return bits;
    }

    static long packedDateTime(String text) {
        Matcher parts = DATE_TIME.matcher(text);
        checkArgument(parts.matches() && number(parts, 2) <= 12 && number(parts, 3) <= 31);
        return TemporalCodec.pack(
                number(parts, 1),
                number(parts, 2),
                number(parts, 3),
                number(parts, 4),
                number(parts, 5),
                number(parts, 6),
                micros(parts.group(7)));
    }

    static long nanos(String text) {
        Matcher parts = TIME.matcher(text);
        checkArgument(parts.matches());
        Duration time = Duration.ofHours(number(parts, 2))
                .plusMinutes(number(parts, 3))
                .plusSeconds(number(parts, 4))
                .plus(micros(parts.group(5)), ChronoUnit.MICROS);
        return parts.group(1).isEmpty() ? time.toNanos() : -time.toNanos();
    }

    private static int indexOf(String member, List<String> members) {
        int index = members.contains(member)
                ? members.indexOf(member)
                : Iterables.indexOf(members, member::equalsIgnoreCase);
        checkArgument(index >= 0);
        return index;
    }

    private static long number(Matcher parts, int group) {
        return Long.parseLong(requireNonNullElse(parts.group(group), "0"));
    }

    private static long micros(@Nullable String fraction) {
        return Long.parseLong(Strings.padEnd(Strings.nullToEmpty(fraction), 6, '0'));
    }
}
