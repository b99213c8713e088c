package io.drainer.model.error;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import java.util.Collection;

/** Parts of messages. */
public final class Phrases {
    private static final int MAX_LISTED = 10;

    private Phrases() {}

    /** The first few, and how many more there are. */
    public static String list(Collection<?> items) {
        return list(items, ", ");
    }

    public static String list(Collection<?> items, String separator) {
        String more = items.size() > MAX_LISTED ? "%sand %d more".formatted(separator, items.size() - MAX_LISTED) : "";
        return Joiner.on(separator).join(Iterables.limit(items, MAX_LISTED)) + more;
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
