package io.drainer.spi.check;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.ShapeWitness;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The checks of one node's upstream. None of them writes or creates anything. */
public interface UpstreamChecks {
    /** Repeats the checks that an upstream can come to fail without leaving a gap in its stream. */
    interface Recheck {
        /** Called whenever the receiver connects again, and otherwise about once a second. */
        void check(CheckRound round, boolean reconnected);
    }

    /** Makes the checks. Returns nothing if the upstream cannot be used, or if its tables show only in its stream. */
    Optional<CheckedUpstream> check(CheckRound round, Startup startup, RowFormat needed);

    /** The position that the configuration names as the start. A start such as "latest" names none. */
    Optional<Position> namedStart();

    Optional<Recheck> recheck();

    /**
     * A new witness, if this upstream can be asked for the definitions of its tables.
     *
     * @param claimName gives one spelling to all names that the downstream takes for one table
     */
    Optional<ShapeWitness> witness(UnaryOperator<TableName> claimName);
}
