package io.drainer.mysql.checks.shape;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.node.NodeParts;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.Shape;
import io.drainer.mysql.checks.facts.PendingDdl;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.ShapeWitness;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an {@link Inquiry} of a MySQL upstream for each question. */
public final class UpstreamWitness implements ShapeWitness {
    private static final Logger LOG = LoggerFactory.getLogger(UpstreamWitness.class);

    /** What was received is applied while the upstream is down, and must not wait for a timeout at every table. */
    private static final Duration REST = Duration.ofMinutes(1);

    private final NodeParts node;
    private final Endpoint endpoint;
    private final Supplier<Sightings> sightings;
    private @Nullable PendingDdl log;
    private long restsUntil;

    /** The sightings are none until the checks have been made, which an outage may put off. */
    public UpstreamWitness(NodeParts node, Endpoint endpoint, Supplier<Sightings> sightings) {
        this.node = node;
        this.endpoint = endpoint;
        this.sightings = sightings;
        this.restsUntil = node.ticker().read();
    }

    @Override
    public boolean sawAtStart(TableName target, Shape shape) {
        return sightings.get().match(target, shape).filter(List::isEmpty).isPresent();
    }

    @Override
    public Answer ask(Question question) {
        if (question.doubts().isEmpty() && node.ticker().read() - restsUntil < 0) {
            return new Answer.Unasked();
        }
        if (log == null || log.isBehind(question.applied().position())) {
            log = PendingDdl.whole(node.source(), question.applied());
        }
        Inquiry inquiry = new Inquiry(node, question, log);
        try {
            return inquiry.answer(sightings.get(), endpoint);
        } catch (OutageException | DrainerException e) {
            if (!inquiry.hasSuspicion()) {
                LOG.debug("Could not compare {} with the upstream", question.target(), e);
                restsUntil = node.ticker().read() + REST.toNanos();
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
