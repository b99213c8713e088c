package io.drainer.engine.check;

import io.drainer.checkpoint.Position;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.Optional;

/** Stored progress wins over the configured start, which may be long purged. So this never fails, and asks no server. */
record ConfiguredStartCheck(Optional<Position> configured, StartPoint start) implements Check {
    @Override
    public Verdict judge() {
        if (start.origin() == StartPoint.Origin.CONFIG) {
            return Verdict.pass("this is a first start, so the configured start is used");
        }
        Position stored = start.state().progress().position();
        if (configured.isEmpty() || configured.get().equals(stored)) {
            return Verdict.pass("the configured start is unused, since the node has a checkpoint");
        }
        Position named = configured.get();
        if (stored.covers(named)) {
            return Verdict.pass(
                    "the configured start %s is outdated and unused: the checkpoint is at %s".formatted(named, stored));
        }
        return Verdict.warn(
                "the configured start %s is %s the checkpoint %s; the checkpoint is used, and only 'drainer checkpoint set' moves it"
                        .formatted(named, named.covers(stored) ? "ahead of" : "unrelated to", stored),
                "drainer checkpoint set '%s' # only if the downstream holds exactly that position".formatted(named));
    }
}
