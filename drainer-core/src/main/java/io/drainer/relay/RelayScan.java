package io.drainer.relay;

import static java.util.Objects.requireNonNullElse;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds, without changing anything, the part of a relay folder that continues a checkpoint: from the boundary that
 * equals the checkpoint, to the last whole unit before the first gap or damage. Nothing else is ever applied.
 */
public final class RelayScan {
    private final Path folder;
    private final String rules;
    private final Progress checkpoint;

    /** The usable segments, each with the length of its whole units. None is without a unit. */
    final NavigableMap<Long, Long> segments = new TreeMap<>();
    /** Where the checkpoint lies in the log, if it does. */
    @Nullable
    RelayOffset start;
    /** Of all segments, the unusable ones too. */
    long highestNumber;

    private Progress end;
    /** Why changes were lost in the segments read so far. It is void if a later one carries on from there. */
    private @Nullable String damage;

    private @Nullable String otherRules;

    private RelayScan(Path folder, String rules, Progress checkpoint) {
        this.folder = folder;
        this.rules = rules;
        this.checkpoint = checkpoint;
        this.end = checkpoint;
    }

    /** Reads every record, so it takes time in proportion to the log's size. */
    public static RelayScan of(Path folder, String rules, Progress checkpoint) {
        RelayScan scan = new RelayScan(folder, rules, checkpoint).run();
        if (scan.start == null
                && scan.otherRules != null
                && !new RelayScan(folder, scan.otherRules, checkpoint).run().end.equals(checkpoint)) {
            scan.damage = "%s was written under other filters or routes, and can be applied only with those"
                    .formatted(folder);
        }
        return scan;
    }

    /**
     * The boundary from which the most of a folder can be kept, for a node that cannot read its checkpoint.
     *
     * @param applied an earlier checkpoint. The log may have been trimmed past it since.
     */
    public static Progress origin(Path folder, String rules, Progress applied) {
        try {
            for (long number : SegmentFormat.list(folder)) {
                Progress first = startOf(folder, number, rules);
                if (first != null) {
                    // A log that ends before that checkpoint is left over from a time before the node ran elsewhere.
                    return of(folder, rules, first).end.position().covers(applied.position()) ? first : applied;
                }
            }
            return applied;
        } catch (IOException e) {
            throw SegmentReader.unreadable(folder, e);
        }
    }

    /** Where a segment begins, if it is there, has a sound header, and was written under those rules. */
    private static @Nullable Progress startOf(Path folder, long number, String rules) throws IOException {
        Path file = SegmentFormat.file(folder, number);
        try (SegmentReader reader = new SegmentReader(file, 0)) {
            SegmentFormat.Header header = SegmentFormat.readHeader(reader.next(Files.size(file)), file);
            return header.rules().equals(rules) ? header.start() : null;
        } catch (RelayDamagedException | NoSuchFileException e) {
            return null;
        }
    }

    private RelayScan run() {
        try {
            List<Long> numbers = SegmentFormat.list(folder);
            highestNumber = numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
            // Until a node is bound to an upstream, nothing says that a log came from the right one.
            boolean more = !checkpoint.upstreamId().isEmpty();
            for (int index = 0; more && index < numbers.size(); index++) {
                Progress nextStart = index + 1 < numbers.size() ? startOf(folder, numbers.get(index + 1), rules) : null;
                more = read(numbers.get(index), nextStart);
            }
            return this;
        } catch (IOException e) {
            throw SegmentReader.unreadable(folder, e);
        }
    }

    /** Where receiving goes on: the end of the usable part, or the checkpoint if there is none. */
    public Progress end() {
        return end;
    }

    /** Why changes that were received after {@link #end} cannot be used. The torn tail that a crash leaves does not count. */
    public Optional<String> damage() {
        return Optional.ofNullable(damage);
    }

    /**
     * Returns whether a later segment could still be of use.
     *
     * @param nextStart where the next segment begins, and so where this one ends: a replaced owner that wakes up may
     *     have added to this one what its successor has written to the next
     */
    private boolean read(long number, @Nullable Progress nextStart) throws IOException {
        Path file = SegmentFormat.file(folder, number);
        long size;
        try {
            size = Files.size(file);
        } catch (NoSuchFileException e) {
            return true; // a running node has just applied it
        }
        try (SegmentReader reader = new SegmentReader(file, 0)) {
            SegmentFormat.Header header = SegmentFormat.readHeader(reader.next(size), file);
            if (!header.rules().equals(rules)) {
                otherRules = header.rules();
                return start == null;
            }
            if (start != null ? !header.start().equals(end) : isAfterCheckpoint(header.start())) {
                damage = requireNonNullElse(damage, "the changes before " + file + " are missing");
                return false;
            }
            damage = null;
            readUnits(reader, new RelayOffset(number, size), header.start(), nextStart);
        } catch (RelayDamagedException e) {
            if (damage == null && !e.isTornTail()) {
                damage = e.getMessage();
            }
        }
        return true;
    }

    private boolean isAfterCheckpoint(Progress progress) {
        return progress.upstreamId().equals(checkpoint.upstreamId())
                && !checkpoint.position().covers(progress.position());
    }

    private void readUnits(SegmentReader reader, RelayOffset limit, Progress first, @Nullable Progress nextStart) {
        EntryCodec codec = new EntryCodec();
        Progress progress = first;
        if (start == null && first.equals(checkpoint)) {
            start = new RelayOffset(limit.segment(), reader.offset());
        }
        boolean handedOver = first.equals(nextStart);
        while (!handedOver && reader.offset() < limit.offset()) {
            Entry entry = codec.skim(reader.next(limit.offset()));
            if (entry != null) {
                progress = EntryCodec.fold(progress, entry);
                if (entry.endsUnit()) {
                    passUnit(progress, limit.segment(), reader.offset());
                    handedOver = progress.equals(nextStart);
                }
            }
        }
    }

    private void passUnit(Progress progress, long number, long offset) {
        if (start == null && progress.equals(checkpoint)) {
            start = new RelayOffset(number, offset);
        }
        if (start != null) {
            end = progress;
            segments.put(number, offset);
        }
    }
}
