package io.drainer.mysql.checks.shape;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.Shape;
import io.drainer.mysql.checks.backlog.PendingChanges;
import io.drainer.mysql.checks.backlog.StatementSearch;
import io.drainer.spi.ShapeWitness;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an {@link Inquiry} of a MySQL upstream for each question. */
public final class UpstreamWitness implements ShapeWitness {
    private static final Logger LOG = LoggerFactory.getLogger(UpstreamWitness.class);

    /** What was received is applied while the upstream is down, and must not wait for a timeout at every table. */
    private static final Duration REST = Duration.ofMinutes(1);

    private final UpstreamTables upstream;
    private final Supplier<Optional<SeenShapes>> seen;

    private @Nullable StatementSearch log;
    private PendingChanges changes = new PendingChanges();
    private long restsUntil = System.nanoTime();

    /** No shapes are seen until the checks have been made, which an outage may put off. */
    public UpstreamWitness(UpstreamTables upstream, Supplier<Optional<SeenShapes>> seen) {
        this.upstream = upstream;
        this.seen = seen;
    }

    private SeenShapes seenShapes() {
        return seen.get().orElseGet(() -> new SeenShapes(upstream.filter(), upstream.claimName()));
    }

    @Override
    public boolean sawAtStart(TableName target, Shape shape) {
        return seenShapes().match(target, shape).filter(List::isEmpty).isPresent();
    }

    @Override
    public Answer ask(Question question) {
        if (question.doubts().isEmpty() && System.nanoTime() - restsUntil < 0) {
            return new Answer.Unasked();
        }
        if (log == null || log.isBehind(question.applied().position())) {
            changes = new PendingChanges();
            log = new StatementSearch(upstream.binlog(), question.applied(), changes::add);
        }
        Inquiry inquiry = new Inquiry(upstream, question, log, changes);
        try {
            return inquiry.answer(seenShapes());
        } catch (OutageException | DrainerException e) {
            if (!inquiry.hasSuspicion()) {
                LOG.debug("Could not compare {} with the upstream", question.target(), e);
                restsUntil = System.nanoTime() + REST.toNanos();
                return new Answer.Unasked();
            }
            if (e instanceof DrainerException refusal) {
                return new Answer.Unproven("the upstream cannot show what it was like: " + refusal.problem());
            }
            throw new OutageException(
                    "the columns of %s have to be compared with the upstream's: %s"
                            .formatted(question.target(), e.getMessage()),
                    e);
        } finally {
            log.close();
        }
    }
}
