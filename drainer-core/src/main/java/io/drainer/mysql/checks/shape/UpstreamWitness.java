package io.drainer.mysql.checks.shape;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.backlog.PendingChanges;
import io.drainer.mysql.checks.backlog.StatementSearch;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Source;
import io.drainer.state.Doubt;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares a downstream table with its sources on a MySQL upstream. That shows them as they are now, which is as they were
 * at the rows' position in all that no DDL in between has touched. So the binlog is read too, to its end if need be.
 */
public final class UpstreamWitness implements ShapeWitness {
    private static final Logger LOG = LoggerFactory.getLogger(UpstreamWitness.class);

    /** What was received is applied while the upstream is down, and must not wait for a timeout at every table. */
    private static final Duration REST = Duration.ofMinutes(1);

    /** From the mildest to the gravest. */
    private static final List<Class<? extends Answer>> GRAVITY =
            List.of(Answer.Fits.class, Answer.Excused.class, Answer.Unproven.class, Answer.Differs.class);

    private final Source binlog;
    private final Endpoint endpoint;
    private final Filter filter;
    private final UnaryOperator<TableName> claimName;
    private final Supplier<SeenShapes> seenShapes;

    private @Nullable StatementSearch search;
    private PendingChanges found = new PendingChanges();
    private long restsUntil = System.nanoTime();

    /** No shapes are seen until the checks have been made, which an outage may put off. */
    public UpstreamWitness(
            Source binlog,
            Endpoint endpoint,
            Filter filter,
            UnaryOperator<TableName> claimName,
            Supplier<SeenShapes> seenShapes) {
        this.binlog = binlog;
        this.endpoint = endpoint;
        this.filter = filter;
        this.claimName = claimName;
        this.seenShapes = seenShapes;
    }

    @Override
    public boolean sawAtStart(TableName target, Shape shape) {
        return seenShapes.get().match(target, shape).filter(List::isEmpty).isPresent();
    }

    @Override
    public Answer ask(Question question) {
        if (!question.needsProof() && System.nanoTime() - restsUntil < 0) {
            return new Answer.Unasked();
        }
        if (search == null || search.isBehind(question.applied().position())) {
            found = new PendingChanges();
            search = new StatementSearch(binlog, question.applied(), found::add);
        }
        Inquiry inquiry = new Inquiry(question, search);
        try {
            return inquiry.answer(seenShapes.get());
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
            search.close();
        }
    }

    private static Answer gravest(Stream<Answer> answers) {
        return answers.max(Comparator.comparing(answer -> GRAVITY.indexOf(answer.getClass())))
                .orElse(new Answer.Fits());
    }

    /** The work on one question. */
    private final class Inquiry {
        private final Question question;
        private final StatementSearch log;
        private final boolean bare;
        private final Shape shape;

        /** The changes after the rows that the search has found so far, and goes on to find. */
        private final PendingChanges pending;

        private boolean sawMisfit;

        Inquiry(Question question, StatementSearch log) {
            this.question = question;
            this.log = log;
            this.bare = question.layout().isBare();
            this.shape = Shape.of(question.downstream(), bare);
            this.pending = new PendingChanges(found, question.rows());
        }

        /** Whether something speaks against the table, so that it must not pass if the inquiry fails. */
        boolean hasSuspicion() {
            return sawMisfit || question.needsProof();
        }

        Answer answer(SeenShapes seen) {
            Optional<List<TableName>> byHand = seen.match(question.target(), shape);
            // An ALTER since the checks may have given a source another character set, and left the target's as it was.
            if (byHand.isPresent() && !question.needsProof() && (!bare || seen.include(question.rows()))) {
                // The checks have seen the sources with this very shape, so the upstream need not be asked again.
                // Only an ALTER that the user has made by hand can still lie between these rows and that shape.
                return seen.include(question.rows())
                        ? gravest(byHand.get().stream().map(source -> alteredTooEarly(source, seen::include)))
                        : new Answer.Fits();
            }
            List<TableName> sources =
                    filter.hasRoutes() ? sourcesAmong(binlog.tables().orElseThrow()) : List.of(question.target());
            Map<TableName, TableDefinition> definitions;
            try (CheckedServer upstream = CheckedServer.connect("upstream", endpoint)) {
                definitions = upstream.definitions(sources);
            }
            log.lookFurther();
            Stream<Answer> answers = sources.isEmpty()
                    ? Stream.of(new Answer.Excused(null))
                    : sources.stream().map(source -> compare(source, definitions.get(source)));
            Stream<Answer> proofs = doubted(sources).map(source -> prove(source, sources, definitions));
            return gravest(Streams.concat(answers, proofs, unexplainedSizes(sources, definitions)));
        }

        /**
         * A size that neither the target nor a source has now comes from a definition that nobody can show any more. Only
         * among merged tables is that ordinary, since the first to be widened widens their target.
         */
        private Stream<Answer> unexplainedSizes(List<TableName> sources, Map<TableName, TableDefinition> definitions) {
            TableLayout layout = question.layout();
            if (sources.stream().anyMatch(source -> filter.rulesFor(source).isMerged())) {
                return Stream.of();
            }
            return Shape.otherSizes(layout, question.downstream()).stream()
                    .map(place -> question.downstream().columns().get(place).name())
                    .filter(column -> definitions.values().stream().noneMatch(source -> hasLoggedSize(source, column)))
                    .map(column -> new Answer.Unproven(
                            "its column %s has another size in bytes than the rows say, and the upstream has changed its own since"
                                    .formatted(column)));
        }

        private boolean hasLoggedSize(TableDefinition source, String column) {
            int place = Iterables.indexOf(source.columns(), each -> each.name().equalsIgnoreCase(column));
            return place >= 0 && !Shape.otherSizes(question.layout(), source).contains(place);
        }

        private Answer compare(TableName source, @Nullable TableDefinition definition) {
            if (definition == null) {
                return new Answer.Excused(null);
            }
            Shape now = Shape.of(definition, bare);
            Optional<String> obstacle = Shape.obstacle(definition, question.downstream(), false, bare);
            if (obstacle.isEmpty()) {
                return now.digest() == shape.digest() && question.doubts().isEmpty()
                        ? alteredTooEarly(source, transaction -> true)
                        : new Answer.Fits();
            }
            sawMisfit = true;
            return log.finds(() -> pending.excusesShape(source, now, shape, false))
                    ? new Answer.Excused(pending.nextChangeOf(source).orElse(null))
                    : new Answer.Differs(obstacle.get());
        }

        /**
         * A source may look like its target only because the user has already repeated an ALTER by hand. Rows from before that
         * ALTER would then be misplaced.
         */
        private Answer alteredTooEarly(TableName source, Predicate<Position> seen) {
            if (!filter.rulesFor(source).mayLeaveOutAlters()) {
                return new Answer.Fits();
            }
            log.readAll();
            return disturbances(source)
                    .filter(alter -> seen.test(alter.transaction()))
                    .filter(alter -> filter.rulesFor(source).leavesOut(alter.statement()))
                    .findFirst()
                    .<Answer>map(alter ->
                            new Answer.Unproven("the table is already as %s leaves it, and these rows come before that"
                                    .formatted(Statements.excerpt(alter.statement()))))
                    .orElse(new Answer.Fits());
        }

        /** The sources that need a proof, with those that the upstream no longer lists. */
        private Stream<TableName> doubted(List<TableName> sources) {
            if (question.doubts().isEmpty()) {
                return Stream.of();
            }
            log.readAll();
            if (question.doubts().stream().allMatch(doubt -> doubt.source() != null)) {
                return question.doubts().stream().map(Doubt::source).filter(Objects::nonNull);
            }
            return sources.isEmpty()
                    ? Stream.of(question.target())
                    : Stream.concat(sources.stream(), sourcesAmong(pending.replaced()).stream());
        }

        /** The source's present definition proves what the rows mean only if no DDL has rearranged its columns since. */
        private Answer prove(TableName source, List<TableName> sources, Map<TableName, TableDefinition> definitions) {
            if (pending.replaces(source) || disturbances(source).findAny().isPresent()) {
                return new Answer.Unproven("the upstream has changed %s again since".formatted(source));
            }
            // A statement may spell a name otherwise than the catalog does.
            List<TableName> listed = sources.stream()
                    .filter(table -> CaseRule.IGNORED.fold(table).equals(CaseRule.IGNORED.fold(source)))
                    .toList();
            // A merged table that was dropped before these rows has none among them.
            boolean seen = listed.isEmpty()
                    ? filter.rulesFor(source).isMerged()
                    : listed.stream().allMatch(definitions::containsKey);
            return seen
                    ? new Answer.Fits()
                    : new Answer.Unproven(
                            "the upstream has no table %s that its account may SELECT from".formatted(source));
        }

        private Stream<PendingChanges.Alter> disturbances(TableName source) {
            return pending.altersOf(source).filter(alter -> alter.columns().disturbs());
        }

        private List<TableName> sourcesAmong(List<TableName> tables) {
            return filter.map(tables, claimName).sourcesOf(question.target()).stream()
                    .filter(filter::takesRows)
                    .toList();
        }
    }
}
