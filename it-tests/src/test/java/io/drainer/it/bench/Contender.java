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

    /** CPU time and peak resident memory are those of Drainer's process, and zero where they are not known. */
    record Timing(Duration elapsed, Duration cpu, long peakBytes) {
        static Timing of(Duration elapsed) {
            return new Timing(elapsed, Duration.ZERO, 0);
        }

        double seconds() {
            return elapsed.toNanos() / 1e9;
        }

        static Timing median(List<Timing> timings) {
            return new Timing(
                    middle(timings.stream().map(Timing::elapsed)),
                    middle(timings.stream().map(Timing::cpu)),
                    middle(timings.stream().map(Timing::peakBytes)));
        }

        private static <T extends Comparable<T>> T middle(Stream<T> values) {
            List<T> sorted = values.sorted().toList();
            return sorted.get(sorted.size() / 2);
        }

        @Override
        public String toString() {
            return "%.2f s".formatted(seconds())
                    + (cpu.isZero() ? "" : ", %.1f s of CPU".formatted(cpu.toMillis() / 1e3))
                    + (peakBytes == 0 ? "" : ", %d MiB at most".formatted(peakBytes >> 20));
        }
    }
}
