package io.drainer.engine.check;

import com.google.common.base.Suppliers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Source;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The position check and the identity check. Both rest on {@link Source#requireContinues}, for the start that a run
 * would really use.
 */
final class Continuity {
    private final Source source;
    private final StartPoint start;
    private final Supplier<Optional<DrainerException>> objection = Suppliers.memoize(this::ask);

    Continuity(Source source, StartPoint start) {
        this.source = source;
        this.start = start;
    }

    private Optional<DrainerException> ask() {
        try {
            source.requireContinues(start.receiveFrom());
            return Optional.empty();
        } catch (DrainerException e) {
            return Optional.of(e);
        }
    }

    Verdict position() {
        return objection
                .get()
                .map(Verdict::fail)
                .orElseGet(() -> Verdict.pass("the upstream has all that follows %s (from %s)"
                        .formatted(
                                start.receiveFrom().position(), start.origin().phrase())));
    }

    Verdict identity() {
        String bound = start.receiveFrom().upstreamId();
        if (bound.isEmpty() || start.origin() == StartPoint.Origin.CONFIG) {
            return Verdict.pass("the node is not bound to an upstream yet, and its next run binds it to this one");
        }
        String present = source.id().orElse(bound);
        if (present.equals(bound)) {
            return Verdict.pass("the node is bound to the upstream " + bound);
        }
        String other = "the upstream is %s, not %s that the node is bound to".formatted(present, bound);
        return objection
                .get()
                .map(fault ->
                        Verdict.fail(ErrorCode.WRONG_UPSTREAM, other + ", and cannot take its place", fault.remedy()))
                .orElseGet(() -> Verdict.pass(other + ", but continues its history, as a promoted replica does"));
    }
}
