package io.drainer.copy;

import io.drainer.change.Progress;
import io.drainer.checkpoint.Position;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Databases, routines and views have no snapshots. Theirs is a position that was read between two equal readings of their
 * definitions; the same goes for the absence of a name.
 */
record Reading<T>(T value, Position position) {
    /** Empty if it is changing just now. */
    static <T> Optional<Reading<T>> steady(Server upstream, Progress node, Supplier<T> read) {
        try {
            Reading<T> reading = new Reading<>(read.get(), upstream.position(node));
            return read.get().equals(reading.value()) ? Optional.of(reading) : Optional.empty();
        } catch (Server.Contention changing) {
            return Optional.empty();
        }
    }
}
