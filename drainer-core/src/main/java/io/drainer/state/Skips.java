package io.drainer.state;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * The transactions that the user has told the node to pass over. They stay as a record once they are behind it.
 *
 * @param asked each one's position, with the time of the request
 */
public record Skips(Map<Position, Instant> asked) {
    public static final Skips NONE = new Skips(Map.of());

    /** They stay in the checkpoint, which must not grow without end. */
    public static final int MOST = 100;

    public Skips {
        asked = asked.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static Skips of(Map<String, String> fields) {
        return new Skips(Fields.convert(fields, Position::parse, Instant::parse));
    }

    Map<String, String> toFields() {
        return Fields.convert(asked, Position::toString, Instant::toString);
    }

    /** Whether to pass over the transaction, which is then logged. */
    public boolean passOver(Position transaction) {
        if (asked.isEmpty() || !asked.containsKey(transaction)) {
            return false;
        }
        LoggerFactory.getLogger(Skips.class)
                .warn("Passing over the transaction at {}, as was asked at {}.", transaction, asked.get(transaction));
        return true;
    }

    /** With one more. At the limit it takes the place of the oldest that the checkpoint has passed. */
    public Skips plus(Position transaction, Instant now, Position checkpoint) {
        Map<Position, Instant> more = new LinkedHashMap<>(asked);
        more.put(transaction, now);
        if (more.size() > MOST) {
            more.remove(asked.keySet().stream()
                    .filter(checkpoint::covers)
                    .findFirst()
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.CHECK_FAILED,
                            MOST + " transactions are waiting to be skipped already",
                            "run the node past them first")));
        }
        return new Skips(more);
    }
}
