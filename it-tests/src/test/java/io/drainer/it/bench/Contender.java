package io.drainer.it.bench;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A way to bring the downstream up to date. */
interface Contender extends AutoCloseable {
    String name();

    /** What is done once for a workload, and not timed. It may use the downstream up. */
    default void prepare(Workload workload) throws Exception {}

    /** Applies the whole backlog to a fresh downstream. */
    Timing catchUp() throws Exception;

    /** Fails unless the last {@link #catchUp} has left the two sides equal. */
    default void requireEqualData(Arena arena) {
        arena.requireEqualData(name());
    }

    /** Lets go of what was prepared. */
    @Override
    default void close() {}

    /**
     * What is not known is zero.
     *
     * @param cpu that of Drainer's process, as is the peak of resident memory
     * @param slowReads the pages that the downstream read from a slow disk
     */
    record Timing(Duration elapsed, Duration cpu, long peakBytes, Duration downstreamCpu, long slowReads) {
        static Timing of(Duration elapsed) {
            return new Timing(elapsed, Duration.ZERO, 0, Duration.ZERO, 0);
        }

        Timing withDownstream(Duration downstreamCpu, long slowReads) {
            return new Timing(elapsed, cpu, peakBytes, downstreamCpu, slowReads);
        }

        double seconds() {
            return elapsed.toNanos() / 1e9;
        }

        static Timing median(List<Timing> timings) {
            return new Timing(
                    middle(timings.stream().map(Timing::elapsed)),
                    middle(timings.stream().map(Timing::cpu)),
                    middle(timings.stream().map(Timing::peakBytes)),
                    middle(timings.stream().map(Timing::downstreamCpu)),
                    middle(timings.stream().map(Timing::slowReads)));
        }

        private static <T extends Comparable<T>> T middle(Stream<T> values) {
            List<T> sorted = values.sorted().toList();
            return sorted.get(sorted.size() / 2);
        }

        @Override
        public String toString() {
            return "%.2f s".formatted(seconds())
                    + cpuOf("Drainer", cpu)
                    + cpuOf("downstream", downstreamCpu)
                    + (peakBytes == 0 ? "" : ", %d MiB at most".formatted(peakBytes >> 20))
                    + (slowReads == 0 ? "" : ", %,d slow reads".formatted(slowReads));
        }

        private static String cpuOf(String process, Duration time) {
            return time.isZero() ? "" : ", %s's CPU %.1f s".formatted(process, time.toMillis() / 1e3);
        }
    }
}
