package io.drainer.spi;

import io.drainer.spi.check.UpstreamChecks;
import java.util.Optional;

/** All that the engine can ask of the side that it reads. Creating one contacts nothing. */
public interface Upstream {
    /** One that holds connections is the same object at each call. */
    Source changes();

    /** Whether the rows that its foreign keys change are known to be among its changes. May have to ask it. */
    boolean logsCascades();

    /** New checks for one node, which may remember what they have seen. */
    UpstreamChecks checks();

    /** Empty if it has only changes to give, and no existing rows. */
    Optional<TableReader> tables();

    /** Empty if no application can move from it to the downstream, or we do not know what that takes. */
    default Optional<Cutover> cutover() {
        return Optional.empty();
    }
}
