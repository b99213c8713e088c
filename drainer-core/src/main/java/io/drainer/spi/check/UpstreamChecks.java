package io.drainer.spi.check;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.TableSink;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The checks of one node's upstream. None of them writes or creates anything. */
public interface UpstreamChecks {

    /** Makes the checks. Returns nothing if the upstream cannot be used, or if its tables show only in its stream. */
    Optional<CheckedUpstream> check(CheckRound round, Startup startup, RowFormat needed);

    /**
     * After {@link #check}: holds a downstream's tables against what this upstream has told of its own. It is for an
     * upstream that the downstream's checks cannot question themselves.
     */
    default void compareWith(TableSink downstream, CheckRound round, Startup startup) {}

    /** The position that the configuration names as the start. A start such as "latest" names none. */
    Optional<Position> namedStart();

    /**
     * Repeats those of the checks that the upstream can come to fail without leaving a gap in its stream. Called whenever
     * the receiver connects again, and otherwise about once a second.
     */
    void recheck(CheckRound round, boolean reconnected);

    /** Drops the connection that {@link #recheck} keeps between its calls, if there is one. From any thread. */
    default void disconnect() {}

    /**
     * A new witness. It is {@linkplain ShapeWitness#absent absent} if this upstream cannot be asked for definitions.
     *
     * @param claimName gives one spelling to all names that the downstream takes for one table
     */
    ShapeWitness witness(UnaryOperator<TableName> claimName);
}
