package io.drainer.engine.check;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.check.Watch;
import io.drainer.state.StartPoint;
import java.util.Optional;
import java.util.function.Consumer;

/** The checks that a node must pass before it replicates, beyond those of position and claims, which it makes itself too. */
public interface Prechecks {

    /**
     * Makes every check, and logs the warnings.
     *
     * @throws DrainerException with all that failed
     * @throws OutageException if either side is down
     */
    void require(StartPoint start);

    /** As {@link #require}, for the checks that guard applying the relay log while the upstream is down. */
    default void requireWithoutUpstream(StartPoint start) {}

    /** The id that the downstream has as another node's upstream. Empty until it was reached, and if loops are allowed. */
    default Optional<String> downstreamId() {
        return Optional.empty();
    }

    /** Has {@link #downstreamId} answer with what an earlier process has seen, until the downstream itself is asked. */
    default void assumeDownstreamId(String id) {}

    /**
     * Repeats those checks of the upstream that it can come to fail unnoticed. The receiver asks when it connects again, and
     * about once a second.
     */
    default void requireStill(boolean reconnected) {}

    /** Drops the connection that {@link #requireStill} keeps between its calls, if there is one. From any thread. */
    default void disconnect() {}

    /** Goes on with the checks that another node can make fail while this one replicates. It may call back on any thread. */
    default Watch watch(Consumer<DrainerException> stop) {
        return Watch.NONE;
    }

    /** Carries the check of tables on, for the applier. */
    default ShapeWitness witness() {
        return ShapeWitness.TRUSTING;
    }

    /** Adds to a refusal whatever else is wrong, so that the user needs one round of fixes. */
    default DrainerException withOthers(StartSteps steps, DrainerException refusal) {
        return refusal;
    }
}
