package io.drainer.engine.copy;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.spi.copy.ContentionException;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Databases, routines and views have no snapshots. Theirs is a position that was read between two equal readings of their
 * definitions; the same goes for the absence of a name.
 */
record DefinitionSnapshot<T>(T value, Position position) {
    /** Empty if it is changing just now. */
    static <T> Optional<DefinitionSnapshot<T>> steady(UpstreamCatalog upstream, Progress node, Supplier<T> read) {
        try {
            DefinitionSnapshot<T> reading = new DefinitionSnapshot<>(read.get(), upstream.position(node));
            return read.get().equals(reading.value()) ? Optional.of(reading) : Optional.empty();
        } catch (ContentionException changing) {
            return Optional.empty();
        }
    }
}
