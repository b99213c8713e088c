package io.drainer.engine.check;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.spi.Source;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.Optional;
import java.util.Set;

/** The checks of the start that a run would really use. */
record StartChecks(Source source, StartPoint start) {
    Verdict position() {
        try {
            source.requireContinues(start.receiveFrom());
        } catch (DrainerException objection) {
            return Verdict.fail(objection);
        }
        return Verdict.pass("the upstream has all that follows %s (from %s)"
                .formatted(start.receiveFrom().position(), start.origin().phrase()));
    }

    /** Another server may take the upstream's place if it passes the check of the position. */
    Verdict identity(Verdict position) {
        String bound = start.receiveFrom().upstreamId();
        if (bound.isEmpty() || start.origin() == StartPoint.Origin.CONFIG) {
            return Verdict.pass("the node is not bound to an upstream yet, and its next run binds it to this one");
        }
        String present = source.id().orElse(bound);
        if (present.equals(bound)) {
            return Verdict.pass("the node is bound to the upstream " + bound);
        }
        String other = "the upstream is %s, not %s that the node is bound to".formatted(present, bound);
        return position.failed()
                ? Verdict.fail(ErrorCode.WRONG_UPSTREAM, other + ", and cannot take its place", position.fix())
                : Verdict.pass(other + ", but continues its history, as a promoted replica does");
    }

    /** Stored progress wins over the configured start, which may be long purged. So this never fails, and asks no server. */
    Verdict configuredStart(Optional<Position> configured) {
        if (start.origin() == StartPoint.Origin.CONFIG) {
            return Verdict.pass("this is a first start, so the configured start is used");
        }
        Position stored = start.state().progress().position();
        Position named = configured.orElse(stored);
        if (named.equals(stored)) {
            return Verdict.pass("the configured start is unused, since the node has a checkpoint");
        }
        if (stored.covers(named)) {
            return Verdict.pass(
                    "the configured start %s is outdated and unused: the checkpoint is at %s".formatted(named, stored));
        }
        return Verdict.warn(
                "the configured start %s is %s the checkpoint %s; the checkpoint is used, and only 'drainer checkpoint set' moves it"
                        .formatted(named, named.covers(stored) ? "ahead of" : "unrelated to", stored),
                "drainer checkpoint set '%s' # only if the downstream holds exactly that position".formatted(named));
    }

    Verdict firstCopy(StartSteps steps) {
        steps.requireRoomForCopy(start);
        Set<TableName> tables = Sets.filter(
                start.state().copy().pending(), name -> !name.table().isEmpty());
        return Verdict.pass(Phrases.count(tables.size(), "table") + " will be copied, and no row is in the way");
    }
}
