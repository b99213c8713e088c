package io.drainer.engine.check;

import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What the checks take from a node's configuration.
 *
 * @param ranHere whether the node's folder shows an earlier run
 * @param storeCheck whether the store can be written, for one that the downstream's checks do not cover
 */
public record CheckSettings(
        Set<CheckName> waived,
        boolean copiesAtFirstStart,
        Path dataDirectory,
        long relayMaxBytes,
        BooleanSupplier ranHere,
        Optional<Check> storeCheck) {}
