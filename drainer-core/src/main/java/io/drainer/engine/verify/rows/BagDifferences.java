package io.drainer.engine.verify.rows;

import static io.drainer.spi.verify.RowScanner.BUCKET_SHIFT;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import io.drainer.checkpoint.Position;
import io.drainer.engine.verify.lag.ChangeLog;
import io.drainer.engine.verify.lag.Window;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.spi.verify.Checksum;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Unsettled;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells from the binlog whether lag explains why the checksums of a keyless table differ, and otherwise which rows do. */
final class BagDifferences {
    private static final long MOST_HASHES = 50_000;

    /** {@code all} is false if more rows may differ. */
    record Named(List<RowDifference> rows, boolean all) {}

    /** By how much the copies of one row may have changed since the floor, on one side. */
    private static final class Spread {
        long least;
        long most;

        void include(long copies, boolean certainly, boolean possibly) {
            if (certainly) {
                least = copies;
                most = copies;
            } else if (possibly) {
                least = Math.min(least, copies);
                most = Math.max(most, copies);
            }
        }
    }

    /** A row that the binlog adds or removes. */
    private static final class Moved {
        final Row image;
        final Spread upstream = new Spread();
        final Spread downstream = new Spread();
        long copies;

        Moved(Row image) {
            this.image = image;
        }
    }

    private final RowComparison table;
    private final Window window;
    private final @Nullable Position upstreamFrom;
    private final Map<Long, Moved> moved = new HashMap<>();

    /** What the binlog may have added to each side's checksum since the floor. */
    private final Set<Checksum> upstreamSums = Sets.newHashSet(Checksum.EMPTY);

    private final List<Checksum> downstreamSums = Lists.newArrayList(Checksum.EMPTY);

    /** The upstream held at least {@code upstreamFrom}. Without that, no rows can be named. */
    BagDifferences(RowComparison table, Window window, @Nullable Position upstreamFrom) {
        this.table = table;
        this.window = window;
        this.upstreamFrom = upstreamFrom;
        Checksum sum = Checksum.EMPTY;
        for (ChangeLog.Transaction transaction : table.log.read(window)) {
            Position at = transaction.position();
            if (!window.end().covers(at)) {
                break;
            }
            for (RowChange change : transaction.changes()) {
                sum = sum.plus(move(change.before(), -1, at)).plus(move(Layout.completedAfter(change), 1, at));
            }
            upstreamSums.add(sum);
            if (window.downstreamFrom().covers(at)) {
                downstreamSums.clear();
            }
            if (window.downstreamTo().covers(at)) {
                downstreamSums.add(sum);
            }
        }
    }

    /** Notes that a transaction adds a copy of a row, or with -1 removes one, and returns what that does to the checksum. */
    private Checksum move(@Nullable Row image, int copies, Position at) {
        if (image == null) {
            return Checksum.EMPTY;
        }
        table.layout.requireFits(image);
        if (!table.layout.columns().stream().allMatch(column -> Layout.isWhole(image.get(column.place())))) {
            throw new Unsettled("the binlog holds only parts of the rows that the node has yet to apply");
        }
        long hash = table.logged.loggedHash(image);
        if (upstreamFrom != null) {
            Moved row = moved.computeIfAbsent(hash, first -> new Moved(image));
            row.copies += copies;
            row.upstream.include(row.copies, upstreamFrom.covers(at), true);
            row.downstream.include(
                    row.copies,
                    window.downstreamFrom().covers(at),
                    window.downstreamTo().covers(at));
        }
        return Checksum.of(copies, hash);
    }

    /** Whether the gap is what lies between a position that the downstream may have had and another in the window. */
    boolean isExplainedByLag(Checksum gap) {
        return downstreamSums.stream().map(gap::plus).anyMatch(upstreamSums::contains);
    }

    /**
     * Names the rows in three scans within the same snapshots: checksums by the first bits of the row hash, then the hashes in
     * the buckets that differ, then the values of the rows that differ.
     */
    Named find() {
        SessionPair.Both<Map<Long, Checksum>> sums = read(RowScanner::bucketChecksums, Checksum::plus);
        Map<Long, Checksum> gaps = new HashMap<>(sums.upstream());
        sums.downstream().forEach((bucket, sum) -> gaps.merge(bucket, Checksum.EMPTY.minus(sum), Checksum::plus));
        moved.forEach((hash, row) -> {
            long lag = row.upstream.least - row.downstream.least;
            gaps.merge(hash >>> BUCKET_SHIFT, Checksum.of(-lag, hash), Checksum::plus);
        });
        gaps.values().removeIf(Checksum.EMPTY::equals);

        Set<Long> buckets = new HashSet<>();
        long hashes = 0;
        for (long bucket : gaps.keySet()) {
            if (hashes < MOST_HASHES) {
                buckets.add(bucket);
                hashes += sums.upstream().getOrDefault(bucket, Checksum.EMPTY).rows()
                        + sums.downstream().getOrDefault(bucket, Checksum.EMPTY).rows();
            }
        }
        Map<Long, Long> missing = buckets.isEmpty() ? Map.of() : missingCopies(buckets);
        List<Long> shown = missing.keySet().stream().limit(RowReport.MOST_ROWS).toList();
        return new Named(
                shown.isEmpty() ? List.of() : name(shown, missing),
                !shown.isEmpty() && buckets.size() == gaps.size() && shown.size() == missing.size());
    }

    /** For each row of the buckets, how many copies the downstream lacks beyond what lag explains; negative for extra ones. */
    private Map<Long, Long> missingCopies(Set<Long> buckets) {
        SessionPair.Both<Map<Long, Long>> counts = read(scanner -> scanner.copiesIn(buckets), Long::sum);
        Map<Long, Long> missing = new HashMap<>(counts.upstream());
        counts.downstream().forEach((hash, copies) -> missing.merge(hash, -copies, Long::sum));
        moved.forEach((hash, row) -> {
            if (buckets.contains(hash >>> BUCKET_SHIFT)) {
                long gap = missing.getOrDefault(hash, 0L);
                long leastLag = row.upstream.least - row.downstream.most;
                long mostLag = row.upstream.most - row.downstream.least;
                missing.put(hash, gap - Longs.constrainToRange(gap, leastLag, mostLag));
            }
        });
        missing.values().removeIf(copies -> copies == 0);
        return missing;
    }

    private List<RowDifference> name(List<Long> hashes, Map<Long, Long> missing) {
        SessionPair.Both<Map<Long, List<Label>>> found =
                read(scanner -> scanner.labelsOf(hashes), (one, other) -> other);
        List<RowDifference> rows = new ArrayList<>();
        for (long hash : hashes) {
            List<Label> key =
                    found.upstream().getOrDefault(hash, found.downstream().get(hash));
            Moved logged = moved.get(hash);
            long copies = missing.getOrDefault(hash, 0L);
            // A table without snapshots may have lost the row since the last scan.
            if (key != null || logged != null) {
                rows.add(new RowDifference(
                        copies > 0 ? RowDifference.Kind.MISSING : RowDifference.Kind.EXTRA,
                        key != null ? key : table.logged.loggedLabels(requireNonNull(logged).image),
                        List.of(),
                        Math.abs(copies)));
            }
        }
        // A changed row is a missing one and an extra one, which this puts side by side.
        rows.sort(Comparator.comparing((RowDifference row) -> row.key().toString())
                .thenComparing(RowDifference::kind));
        return rows;
    }

    /** Reads both sides at once, and merges the answers of the tables that routes merge. */
    private <T> SessionPair.Both<Map<Long, T>> read(Function<RowScanner, Map<Long, T>> query, BinaryOperator<T> merge) {
        return table.sessions.both(side -> {
            Map<Long, T> merged = new HashMap<>();
            for (RowScanner scanner : table.scanners(side)) {
                query.apply(scanner).forEach((number, value) -> merged.merge(number, value, merge));
            }
            return merged;
        });
    }
}
