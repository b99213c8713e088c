package io.drainer.engine.verify.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.lag.Window;
import io.drainer.model.Row;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Names the rows that make a keyless table's checksums differ, in three scans within the same snapshots: checksums by
 * the first bits of the row hash, then the hashes in the buckets that differ, then the values of the guilty rows.
 */
final class BagDifferences {
    /** Leaves 14 bits, for 16,384 buckets. */
    private static final int BUCKET_SHIFT = 50;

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

    private final Layout layout;
    private final Servers servers;
    private final Map<Long, Moved> moved = new HashMap<>();

    BagDifferences(
            Layout layout, Servers servers, List<WholeComparison.Delta> deltas, Window window, Position upstreamFrom) {
        this.layout = layout;
        this.servers = servers;
        for (WholeComparison.Delta delta : deltas) {
            Position at = delta.position();
            for (WholeComparison.Move move : delta.moves()) {
                Moved row = moved.computeIfAbsent(move.hash(), hash -> new Moved(move.image()));
                row.copies += move.count();
                row.upstream.include(row.copies, upstreamFrom.covers(at), true);
                row.downstream.include(
                        row.copies,
                        window.downstreamFrom().covers(at),
                        window.downstreamTo().covers(at));
            }
        }
    }

    Named find() {
        Servers.Both<Map<Long, Checksum>> sums = servers.both(this::bucketChecksums);
        Map<Long, Checksum> gaps = new HashMap<>(sums.upstream());
        sums.downstream().forEach((bucket, sum) -> gaps.merge(bucket, Checksum.EMPTY.minus(sum), Checksum::plus));
        moved.forEach((hash, row) -> {
            long lag = row.upstream.least - row.downstream.least;
            gaps.merge(hash >>> BUCKET_SHIFT, new Checksum(-lag, -lag * hash), Checksum::plus);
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

    private Map<Long, Checksum> bucketChecksums(Side side) {
        Map<Long, Checksum> sums = new HashMap<>();
        scan(
                side,
                "h >> " + BUCKET_SHIFT + " AS bucket, COUNT(*), SUM(h)",
                "GROUP BY bucket",
                row -> sums.merge(row.getLong(1), Checksum.read(row, 2), Checksum::plus));
        return sums;
    }

    /** For each row of the buckets, how many copies the downstream lacks beyond what lag explains; negative for extra ones. */
    private Map<Long, Long> missingCopies(Set<Long> buckets) {
        Servers.Both<Map<Long, Long>> counts = servers.both(side -> {
            Map<Long, Long> copies = new HashMap<>();
            scan(
                    side,
                    "h, COUNT(*)",
                    "WHERE h >> %s IN (%s) GROUP BY h".formatted(BUCKET_SHIFT, list(buckets)),
                    row -> copies.merge(Long.parseUnsignedLong(row.getString(1)), row.getLong(2), Long::sum));
            return copies;
        });
        Map<Long, Long> missing = new HashMap<>(counts.upstream());
        counts.downstream().forEach((hash, copies) -> missing.merge(hash, -copies, Long::sum));
        moved.forEach((hash, row) -> {
            if (buckets.contains(hash >>> BUCKET_SHIFT)) {
                long gap = missing.getOrDefault(hash, 0L);
                long lag = Math.max(
                        row.upstream.least - row.downstream.most,
                        Math.min(gap, row.upstream.most - row.downstream.least));
                missing.put(hash, gap - lag);
            }
        });
        missing.values().removeIf(copies -> copies == 0);
        return missing;
    }

    private List<RowDifference> name(List<Long> hashes, Map<Long, Long> missing) {
        Servers.Both<Map<Long, List<RowDifference.Label>>> found = servers.both(side -> {
            Map<Long, List<RowDifference.Label>> labels = new HashMap<>();
            for (TableName table : layout.tables(side)) {
                servers.on(side)
                        .forEach(
                                "SELECT %1$s, %2$s FROM %3$s AS t WHERE %1$s IN (%4$s)"
                                        .formatted(
                                                layout.hashSql(side),
                                                Labels.sql(layout.labels(), side),
                                                SqlText.quote(table),
                                                list(hashes)),
                                row -> labels.put(
                                        Long.parseUnsignedLong(row.getString(1)),
                                        Labels.read(layout.labels(), row, 2)));
            }
            return labels;
        });
        List<RowDifference> rows = new ArrayList<>();
        for (long hash : hashes) {
            List<RowDifference.Label> key =
                    found.upstream().getOrDefault(hash, found.downstream().get(hash));
            Moved logged = moved.get(hash);
            long copies = missing.getOrDefault(hash, 0L);
            // A table without snapshots may have lost the row since the last scan.
            if (key != null || logged != null) {
                rows.add(new RowDifference(
                        copies > 0 ? RowDifference.Kind.MISSING : RowDifference.Kind.EXTRA,
                        key != null ? key : Labels.of(layout.labels(), requireNonNull(logged).image),
                        List.of(),
                        Math.abs(copies)));
            }
        }
        // A changed row is a missing one and an extra one, which this puts side by side.
        rows.sort(Comparator.comparing((RowDifference row) -> row.key().toString())
                .thenComparing(RowDifference::kind));
        return rows;
    }

    private void scan(Side side, String fields, String clauses, VerifiedServer.RowConsumer consumer) {
        for (TableName table : layout.tables(side)) {
            servers.on(side)
                    .forEach(
                            "SELECT %s FROM (SELECT %s AS h FROM %s AS t) AS hashes %s"
                                    .formatted(fields, layout.hashSql(side), SqlText.quote(table), clauses),
                            consumer);
        }
    }

    private static String list(Collection<Long> numbers) {
        return numbers.stream().map(Long::toUnsignedString).collect(joining(", "));
    }
}
