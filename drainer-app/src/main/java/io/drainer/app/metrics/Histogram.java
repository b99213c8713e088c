package io.drainer.app.metrics;

/** Counts observations in buckets that double in width. */
final class Histogram {
    private final double firstBound;
    private final long[] atMost;
    private long count;
    private double sum;

    Histogram(double firstBound, int buckets) {
        this.firstBound = firstBound;
        this.atMost = new long[buckets];
    }

    synchronized void observe(double value) {
        for (int bucket = atMost.length - 1; bucket >= 0 && value <= bound(bucket); bucket--) {
            atMost[bucket]++;
        }
        count++;
        sum += value;
    }

    synchronized void writeTo(Exposition out, String name, String labels) {
        String prefix = labels.isEmpty() ? "" : labels + ",";
        for (int bucket = 0; bucket < atMost.length; bucket++) {
            out.sample(name + "_bucket", prefix + "le=\"" + Exposition.plain(bound(bucket)) + "\"", atMost[bucket]);
        }
        out.sample(name + "_bucket", prefix + "le=\"+Inf\"", count);
        out.sample(name + "_sum", labels, sum);
        out.sample(name + "_count", labels, count);
    }

    private double bound(int bucket) {
        return Math.scalb(firstBound, bucket);
    }
}
