package io.drainer.engine.node;

import io.drainer.engine.check.Prechecks;
import io.drainer.engine.copy.Copier;
import io.drainer.spi.Source;
import java.util.Optional;

/**
 * The parts of a node that contact its upstream. The commands that work with the upstream dead, and without its secrets,
 * have none.
 *
 * @param copier empty unless the upstream has tables to read, and the downstream tables to fill
 */
public record UpstreamParts(Source source, Optional<Copier> copier, Prechecks prechecks) {}
