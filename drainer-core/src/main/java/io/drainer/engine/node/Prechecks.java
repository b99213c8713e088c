package io.drainer.engine.node;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.spi.ShapeWitness;
import io.drainer.state.StartPoint;
import java.util.Optional;
import java.util.function.Consumer;

/** The checks that a node must pass before it replicates, beyond those of position and claims, which it makes itself too. */
public interface Prechecks {
    /** Closing it ends the checks that go on. */
    interface Watch {
        void close();
    }

    /**
     * Makes every check, and logs the warnings.
     *
     * @throws DrainerException with all that failed
     * @throws OutageException if either side is down
     */
    void require(NodeParts node, StartPoint start);

    /** As {@link #require}, for the checks that guard applying the relay log while the upstream is down. */
    default void requireWithoutUpstream(NodeParts node, StartPoint start) {}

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
    default void requireStill(NodeParts node, boolean reconnected) {}

    /** Goes on with the checks that another node can make fail while this one replicates. It may call back on any thread. */
    default Watch watch(NodeParts node, Consumer<DrainerException> stop) {
        return () -> {};
    }

    /** Carries the check of tables on, for the applier. */
    default ShapeWitness witness(NodeParts node, boolean mayContactUpstream) {
        return ShapeWitness.TRUSTING;
    }

    /** Adds to a refusal whatever else is wrong, so that the user needs one round of fixes. */
    default DrainerException withOthers(NodeParts node, DrainerException refusal) {
        return refusal;
    }
}
