package io.drainer.model;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A boundary between two units of a change stream, with all that a source needs to go on from there.
 *
 * @param upstreamId empty until the node is bound to an upstream
 * @param last the fingerprint: the transaction before this boundary, if one was seen
 * @param prepared XA transactions that still await their outcome, by XID, each with the place to fetch its rows from
 * @param bookmark the last {@link Entry.Bookmark}, if the source writes them
 */
public record Progress(
        String upstreamId,
        Position position,
        @Nullable TransactionId last,
        Map<String, TransactionId> prepared,
        @Nullable String bookmark) {
    public Progress {
        prepared = Map.copyOf(prepared);
    }

    public static Progress at(String upstreamId, Position position) {
        return new Progress(upstreamId, position, null, Map.of(), null);
    }

    /** Folds in the next entry. The result is a boundary again only if the entry {@linkplain Entry#endsUnit ends a unit}. */
    public Progress after(Entry entry) {
        if (entry instanceof Entry.Begin begin) {
            return new Progress(upstreamId, position.plus(begin.id().position()), begin.id(), prepared, bookmark);
        } else if (entry instanceof Entry.Advance advance) {
            return new Progress(upstreamId, position.plus(advance.position()), last, prepared, bookmark);
        } else if (entry instanceof Entry.Bind bind) {
            return new Progress(bind.upstreamId(), position, last, prepared, bookmark);
        } else if (entry instanceof Entry.Bookmark mark) {
            return new Progress(upstreamId, position, last, prepared, mark.place());
        } else if (entry instanceof Entry.Prepared prepare) {
            Map<String, TransactionId> more = new HashMap<>(prepared);
            more.put(prepare.xid(), requireNonNull(last));
            return new Progress(upstreamId, position, last, more, bookmark);
        } else if (entry instanceof Entry.Resolved resolved) {
            Map<String, TransactionId> fewer = new HashMap<>(prepared);
            fewer.remove(resolved.xid());
            return new Progress(upstreamId, position, last, fewer, bookmark);
        }
        return this;
    }

    /** The upstream's time at this boundary, where it is known. */
    public Optional<Instant> time() {
        if (position instanceof CommitTimestamp timestamp) {
            return Optional.of(timestamp.time());
        }
        return Optional.ofNullable(last).map(TransactionId::commitTime);
    }
}
