package io.drainer.app.config;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.drainer.app.toml.Section;
import io.drainer.spi.check.CheckName;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Reads {@code ignore-checks}. A name that waived nothing would leave its user thinking that it did. */
final class WaiverReader {
    private static final String KEY = "ignore-checks";

    private WaiverReader() {}

    static Set<CheckName> read(Section root) {
        Set<CheckName> waived = EnumSet.noneOf(CheckName.class);
        for (String written : root.commaSeparated(KEY)) {
            String name = Ascii.truncate(written.strip(), 80, "...");
            CheckName meant = nearest(Ascii.toLowerCase(name).replace('_', '-'));
            if (meant == null) {
                root.problem(KEY, "\"%s\" is not a check".formatted(name), "write any of: " + waivable());
            } else if (!meant.waivable()) {
                root.problem(
                        KEY,
                        "\"%s\" cannot be waived, since that check prevents a loss of data".formatted(name),
                        "remove it, and apply the fix that 'drainer check' gives");
            } else if (meant.toString().equals(name)) {
                waived.add(meant);
            } else {
                root.problem(
                        KEY,
                        "\"%s\" is not a check".formatted(name),
                        "write \"%s\", if that is what you meant".formatted(meant));
            }
        }
        return Sets.immutableEnumSet(waived);
    }

    /** The check whose name is a slip of the fingers away, or else holds the given one. */
    private static @Nullable CheckName nearest(String name) {
        ToIntFunction<CheckName> edits =
                check -> LevenshteinDistance.getDefaultInstance().apply(name, check.toString());
        return Stream.of(CheckName.values())
                .filter(check -> edits.applyAsInt(check) <= Math.min(2, name.length() / 3)
                        || (name.length() > 3 && check.toString().contains(name)))
                .min(Comparator.comparingInt(edits))
                .orElse(null);
    }

    private static String waivable() {
        return Stream.of(CheckName.values())
                .filter(CheckName::waivable)
                .map(CheckName::toString)
                .collect(joining(", "));
    }
}
