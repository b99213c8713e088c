package io.drainer.spi.check;

import java.util.Optional;
import java.util.function.Consumer;

/** The checks of one node's downstream. None of them writes or creates anything. */
public interface DownstreamChecks {
    RowFormat rowFormat();

    /**
     * Makes the checks.
     *
     * @param upstream empty if it could not be used, or lists no tables
     * @return the id that this downstream has as another node's upstream, if it can be one and was reached
     */
    Optional<String> check(CheckRound round, Startup startup, Optional<CheckedUpstream> upstream);

    /**
     * Starts to watch for a loop that other nodes close while this one runs, if its writes can get back to this upstream.
     *
     * @param onLoop is told the failure, on any thread
     */
    Watch watchForLoops(UpstreamChecks upstream, Consumer<Verdict> onLoop);
}
