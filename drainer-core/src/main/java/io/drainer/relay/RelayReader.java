package io.drainer.relay;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the relay log's whole units in order, for one thread. Any call may throw {@link RelayDamagedException}. */
public final class RelayReader implements AutoCloseable {
    private final RelayLog log;
    private final Path folder;
    private final EntryCodec codec = new EntryCodec();

    private @Nullable SegmentReader records;
    private long segment;
    private long offset;
    private long limit;
    private long bytesRead;
    private Progress progress;

    /** The unit that was entered, until the limit has moved past its end. */
    private @Nullable OpenUnit entered;

    RelayReader(RelayLog log, Path folder, RelayOffset place, Progress progress) {
        this.log = log;
        this.folder = folder;
        this.segment = place.segment();
        this.offset = place.offset();
        this.progress = progress;
    }

    /** The next entry. Null between units, when no further whole unit is there yet, and at the end of one that is open. */
    public @Nullable Entry next() {
        if (offset >= limit && !extendLimit()) {
            return null;
        }
        SegmentReader reader = requireNonNull(records);
        Decoder record = reader.next(limit);
        // Only a look after the read shows that the record is not one that has taken the place of a rewound one.
        requireNotWithdrawn();
        Entry entry = decode(record);
        bytesRead += reader.offset() - offset;
        offset = reader.offset();
        return entry;
    }

    /** The transaction that is being appended, if this reader has read all that precedes it. */
    public Optional<OpenUnit> openUnit() {
        return log.openUnitAfter(place());
    }

    /** Has {@link #next} go on into the {@link #openUnit}. If that is withdrawn, this reader reports damage and is spent. */
    public void enter(OpenUnit unit) {
        entered = unit;
    }

    private void requireNotWithdrawn() {
        if (entered != null && entered.isWithdrawn()) {
            throw new RelayDamagedException("a transaction was withdrawn while it was being read");
        }
    }

    /** Reads up to that boundary, and returns whether it was found. */
    boolean skipTo(Progress boundary) {
        try {
            boolean atBoundary = true;
            while (!atBoundary || !progress.equals(boundary)) {
                Entry entry = boundary.position().covers(progress.position()) ? next() : null;
                if (entry == null) {
                    return false;
                }
                atBoundary = entry.endsUnit();
            }
            return true;
        } catch (RelayDamagedException e) {
            return false;
        }
    }

    private Entry decode(Decoder record) {
        try {
            Entry entry = codec.read(record);
            progress = EntryCodec.fold(progress, entry);
            return entry;
        } catch (RelayDamagedException e) {
            // The checksum says that this is what was written. A repair would keep it, and we would be back for ever.
            throw new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "the record at offset %d of %s is intact, but cannot be understood: %s"
                            .formatted(offset, SegmentFormat.file(folder, segment), e.getMessage()),
                    "if the upstream still has these changes, delete " + folder,
                    e);
        }
    }

    private boolean extendLimit() {
        requireNotWithdrawn();
        if (entered != null && entered.isWhole()) {
            entered = null;
        }
        Optional<RelayOffset> next = entered == null
                ? log.limitAfter(place())
                : Optional.of(entered.end()).filter(end -> end.compareTo(place()) > 0);
        if (next.isEmpty()) {
            if (log.isComplete(segment)) {
                // The space of a deleted file comes back only once it is closed, and the receiver may be waiting for
                // it.
                close();
            }
            return false;
        }
        if (next.get().segment() != segment) {
            close();
            segment = next.get().segment();
            offset = 0;
        }
        limit = next.get().offset();
        Path file = SegmentFormat.file(folder, segment);
        if (records == null) {
            records = new SegmentReader(file, offset);
        }
        if (offset == 0) {
            if (!SegmentFormat.readHeader(records.next(limit), file).start().equals(progress)) {
                throw new RelayDamagedException(file + " does not continue the segment before it");
            }
            offset = records.offset();
        }
        return offset < limit || extendLimit();
    }

    /** With the entries read so far folded in. */
    public Progress progress() {
        return progress;
    }

    public RelayOffset place() {
        return new RelayOffset(segment, offset);
    }

    /** The size of all entries read so far, as a measure of the memory that they take. */
    public long bytesRead() {
        return bytesRead;
    }

    /**
     * Waits until a further whole unit is there, or for at most the timeout.
     *
     * @param orElse ends the wait too; it is asked under the log's lock, whenever the log has changed
     */
    public void await(BooleanSupplier orElse, Duration timeout) {
        log.awaitUnitsAfter(place(), orElse, timeout);
    }

    @Override
    public void close() {
        if (records != null) {
            records.close();
            records = null;
        }
    }
}
