package io.drainer.checkpoint.backend;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.Checkpoint.Part;
import io.drainer.checkpoint.Revision;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Lets a store order its saves and leave out what has not changed, within a format that has room for a checkpoint alone.
 *
 * <p>Every save writes a <em>head</em>: the position and the small parts. The large parts, such as a list of thousands of
 * tables, are kept elsewhere and written only when one of them changes. A head has two parts that the engine never sees:
 * the number of its revision, and a key that names its large parts. A release that does not know these two refuses the
 * checkpoint, as it does for any unknown part. So one in a newer version is passed on, for the engine to refuse.
 */
public final class StoredParts {
    public static final String REVISION = "revision";

    private static final String LARGE = "large-parts";
    private static final int VERSION = 1;
    /**
     * By how many characters a small part may be longer than the position. One that holds a position may change with every
     * commit, so a long GTID set must not make it large. This belongs to the format: a store tells by it which parts the
     * save before has kept elsewhere.
     */
    private static final int SMALL_EXCESS = 1000;

    private StoredParts() {}

    public static Map<String, Part> large(Checkpoint whole) {
        int longestSmall = whole.position().toString().length() + SMALL_EXCESS;
        return ImmutableSortedMap.copyOf(
                Maps.filterValues(whole.parts(), part -> part.value().length() > longestSmall));
    }

    /** The parts that are kept outside the head. A plain save keeps none there. */
    public static Map<String, Part> large(Revision stored) {
        return stored.number() == 0 ? Map.of() : large(stored.checkpoint());
    }

    /** With the key in place of the large parts, if there are any. */
    public static Checkpoint head(Checkpoint whole, String key) {
        Map<String, Part> small = new HashMap<>(whole.parts());
        if (small.keySet().removeAll(large(whole).keySet())) {
            small.put(LARGE, new Part(VERSION, key));
        }
        return withParts(whole, small);
    }

    /** As the other, and with the revision's number. */
    public static Checkpoint head(Revision revision, String key) {
        return with(head(revision.checkpoint(), key), Map.of(REVISION, new Part(VERSION, "" + revision.number())));
    }

    /** Empty if the head is the whole checkpoint. */
    public static Optional<String> key(Checkpoint head) {
        return own(head, LARGE);
    }

    /** Throws an {@link IllegalArgumentException} if the head is damaged. */
    public static long number(Checkpoint head) {
        return own(head, REVISION)
                .map(text -> {
                    // A save compares the text, and would take any other spelling for another save's number.
                    checkArgument(text.matches("[1-9][0-9]{0,17}"), "its revision is not a number");
                    return Long.parseLong(text);
                })
                .orElse(0L);
    }

    /** Puts a head and the parts that its key names together again. It fails as {@link #number} does. */
    public static Revision whole(Checkpoint head, Map<String, Part> large) {
        Map<String, Part> parts = new HashMap<>(head.parts());
        own(head, LARGE).ifPresent(key -> parts.remove(LARGE));
        own(head, REVISION).ifPresent(number -> parts.remove(REVISION));
        parts.putAll(large);
        return new Revision(number(head), withParts(head, parts));
    }

    /** The checkpoint with further parts. */
    public static Checkpoint with(Checkpoint checkpoint, Map<String, Part> more) {
        Map<String, Part> parts = new HashMap<>(checkpoint.parts());
        parts.putAll(more);
        return withParts(checkpoint, parts);
    }

    private static Optional<String> own(Checkpoint head, String name) {
        return Optional.ofNullable(head.parts().get(name))
                .filter(part -> part.version() == VERSION)
                .map(Part::value);
    }

    private static Checkpoint withParts(Checkpoint checkpoint, Map<String, Part> parts) {
        return new Checkpoint(checkpoint.upstreamId(), checkpoint.position(), parts);
    }
}
