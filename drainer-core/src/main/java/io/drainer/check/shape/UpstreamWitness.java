package io.drainer.check.shape;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.apply.ShapeWitness;
import io.drainer.catalog.Shape;
import io.drainer.catalog.TableDefinition;
import io.drainer.check.facts.PendingDdl;
import io.drainer.check.facts.PendingShapes;
import io.drainer.check.facts.Server;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.Statements;
import io.drainer.error.DrainerException;
import io.drainer.error.OutageException;
import io.drainer.node.NodeParts;
import io.drainer.sql.Endpoint;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a MySQL upstream. That shows its tables as they are now, which is as they were at the node's position in all that
 * no DDL in between has touched. So the binlog is read too, to its end if need be.
 */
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
    public Optional<Objection> ask(Question question) {
        if (!question.strict() && node.ticker().read() - restsUntil < 0) {
            return Optional.empty();
        }
        if (log == null || log.isBehind(question.applied().position())) {
            log = PendingDdl.whole(node.source(), question.applied());
        }
        try (PendingDdl search = log) {
            return new Inquiry(question, search).objection();
        } catch (OutageException | DrainerException e) {
            if (!question.strict()) {
                LOG.debug("Could not compare {} with the upstream", question.target(), e);
                restsUntil = node.ticker().read() + REST.toNanos();
                return Optional.empty();
            }
            if (e instanceof DrainerException refusal) {
                return unsure(refusal.problem());
            }
            throw new OutageException(
                    "the columns of %s have to be compared with the upstream's: %s"
                            .formatted(question.target(), e.getMessage()),
                    e);
        }
    }

    private static Optional<Objection> unsure(String reason) {
        return Optional.of(new Objection(false, reason));
    }

    /** The work on one question. */
    private final class Inquiry {
        private final Question question;
        private final PendingDdl search;
        private final PendingShapes pending;
        private final Shape shape;

        Inquiry(Question question, PendingDdl search) {
            this.question = question;
            this.search = search;
            this.pending = search.shapes().after(question.rows());
            this.shape = Shape.of(question.downstream());
        }

        Optional<Objection> objection() {
            Sightings seen = sightings.get();
            Optional<List<TableName>> byHand = seen.match(question.target(), shape);
            if (byHand.isPresent() && !question.strict()) {
                // What the checks saw serves, so that all such tables share one search, or need none.
                return seen.include(question.rows())
                        ? firstOf(byHand.get().stream().map(source -> alteredTooEarly(source, seen::include)))
                        : Optional.empty();
            }
            Collection<TableName> sources = node.filter().hasRoutes()
                    ? node.source().tables().stream().filter(this::isSource).collect(toImmutableSet())
                    : List.of(question.target());
            try (Server upstream = Server.connect("upstream", endpoint)) {
                Map<TableName, TableDefinition> definitions = upstream.read(catalog -> catalog.tables(sources));
                search.lookFurther();
                return firstOf(sources.stream().map(source -> {
                            // With rights on some columns, a server shows only those.
                            TableDefinition now = upstream.grants().has("SELECT", source)
                                    ? definitions.get(upstream.fold(source))
                                    : null;
                            return now == null ? unseen(source) : compare(source, now);
                        }))
                        .or(() -> question.strict() ? changedSince(sources) : Optional.empty());
            }
        }

        private boolean isSource(TableName table) {
            return node.filter().takesRows(table)
                    && node.sink()
                            .claimName(node.filter().route(table))
                            .equals(node.sink().claimName(question.target()));
        }

        private Optional<Objection> unseen(TableName source) {
            return question.strict()
                    ? unsure("the upstream no longer has %s, or its account may not SELECT from it".formatted(source))
                    : Optional.empty();
        }

        private Optional<Objection> compare(TableName source, TableDefinition definition) {
            Shape now = Shape.of(definition);
            if (!search.finds(() -> pending.excuses(source, now, shape))) {
                return Shape.obstacle(definition, question.downstream(), false)
                        .map(obstacle -> new Objection(true, obstacle));
            }
            return !question.strict() && now.digest() == shape.digest()
                    ? alteredTooEarly(source, transaction -> true)
                    : Optional.empty();
        }

        /** For a source that was seen to be as the target is. Rows from before an ALTER that was made by hand would be misplaced. */
        private Optional<Objection> alteredTooEarly(TableName source, Predicate<Position> seen) {
            if (!node.filter().mayLeaveOutAlters(source)) {
                return Optional.empty();
            }
            search.readAll();
            return disturbances(source)
                    .filter(alter -> seen.test(alter.transaction()))
                    .filter(alter -> node.filter().leavesOutAlter(source, alter.statement()))
                    .findFirst()
                    .flatMap(alter -> unsure("the table is already as %s leaves it, and these rows come before that"
                            .formatted(Statements.excerpt(alter.statement()))));
        }

        /** What keeps an agreement with the present tables from being a proof. */
        private Optional<Objection> changedSince(Collection<TableName> sources) {
            search.readAll();
            Optional<TableName> changed = Stream.concat(
                            sources.stream(), pending.replaced().filter(this::isSource))
                    .filter(source -> pending.replaces(source)
                            || disturbances(source).findAny().isPresent())
                    .findFirst();
            return sources.isEmpty()
                    ? unsure("the upstream has no table that goes there any more")
                    : changed.flatMap(source -> unsure("the upstream has changed %s again since".formatted(source)));
        }

        private Stream<PendingShapes.Alter> disturbances(TableName source) {
            return pending.altersOf(source).stream()
                    .filter(alter -> alter.columns().disturbs());
        }

        private static Optional<Objection> firstOf(Stream<Optional<Objection>> answers) {
            return answers.flatMap(Optional::stream).findFirst();
        }
    }
}
