package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;
import static io.drainer.state.Fields.field;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The stored form of what a {@link Progress} has besides its upstream and its position. */
final class ProgressParts {
    private static final String LAST = "last-transaction";
    private static final String PREPARED = "prepared-xa";
    private static final String SOURCE_OFFSET = "source-offset";

    static final ImmutableSet<String> NAMES = ImmutableSet.of(LAST, PREPARED, SOURCE_OFFSET);

    private ProgressParts() {}

    static Map<String, Map<String, String>> encode(Progress progress) {
        Map<String, Map<String, String>> parts = new HashMap<>();
        if (progress.last() != null) {
            parts.put(LAST, Map.of("id", print(progress.last())));
        }
        if (!progress.prepared().isEmpty()) {
            parts.put(PREPARED, Maps.transformValues(progress.prepared(), ProgressParts::print));
        }
        if (progress.bookmark() != null) {
            parts.put(SOURCE_OFFSET, Map.of("at", progress.bookmark()));
        }
        return parts;
    }

    static Progress decode(String upstreamId, Position position, Map<String, Map<String, String>> parts) {
        Map<String, String> last = parts.get(LAST);
        Map<String, String> offset = parts.get(SOURCE_OFFSET);
        return new Progress(
                upstreamId,
                position,
                last == null ? null : parse(field(last, "id")),
                Maps.transformValues(parts.getOrDefault(PREPARED, Map.of()), ProgressParts::parse),
                offset == null ? null : field(offset, "at"));
    }

    private static String print(TransactionId id) {
        return id.commitMicros() + " " + id.length() + " " + id.position();
    }

    private static TransactionId parse(String text) {
        List<String> fields = Splitter.on(' ').limit(3).splitToList(text);
        checkArgument(fields.size() == 3, "'%s' does not name a transaction", text);
        return new TransactionId(
                Position.parse(fields.get(2)), Long.parseLong(fields.get(0)), Long.parseLong(fields.get(1)));
    }
}
