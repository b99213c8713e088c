package io.drainer.mysql.checks.shape;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.checks.backlog.PendingChanges;
import io.drainer.mysql.checks.backlog.StatementSearch;
import io.drainer.mysql.ddl.Statements;
import io.drainer.spi.ShapeWitness.Answer;
import io.drainer.spi.ShapeWitness.Question;
import io.drainer.state.Doubt;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one downstream table with its sources. The upstream shows those as they are now, which is as they were at the
 * rows' position in all that no DDL in between has touched. So the binlog is read too, to its end if need be.
 */
final class Inquiry {
    /** From the mildest to the gravest. */
    private static final List<Class<? extends Answer>> GRAVITY =
            List.of(Answer.Fits.class, Answer.Excused.class, Answer.Unproven.class, Answer.Differs.class);

    private final UpstreamTables upstream;
    private final Filter filter;
    private final Question question;
    private final StatementSearch log;
    private final PendingChanges pending;
    private final Shape shape;
    private boolean sawMisfit;

    /** The changes are those that the search has found so far, and goes on to find. */
    Inquiry(UpstreamTables upstream, Question question, StatementSearch log, PendingChanges changes) {
        this.upstream = upstream;
        this.filter = upstream.filter();
        this.question = question;
        this.log = log;
        this.pending = changes.after(question.rows());
        this.shape = Shape.of(question.downstream());
    }

    /** Whether something speaks against the table, so that it must not pass if the inquiry fails. */
    boolean hasSuspicion() {
        return sawMisfit || !question.doubts().isEmpty();
    }

    Answer answer(SeenShapes seen) {
        Optional<List<TableName>> byHand = seen.match(question.target(), shape);
        if (byHand.isPresent() && question.doubts().isEmpty()) {
            // The checks have seen the sources with this very shape, so the upstream need not be asked again. Only an
            // ALTER
            // that the user has made by hand can still lie between these rows and that shape.
            return seen.include(question.rows())
                    ? gravest(byHand.get().stream().map(source -> alteredTooEarly(source, seen::include)))
                    : new Answer.Fits();
        }
        List<TableName> sources = upstream.sourcesOf(question.target());
        Map<TableName, TableDefinition> definitions = upstream.definitionsOf(sources);
        log.lookFurther();
        Stream<Answer> answers = sources.isEmpty()
                ? Stream.of(new Answer.Excused(null))
                : sources.stream().map(source -> compare(source, definitions.get(source)));
        return gravest(Stream.concat(answers, doubted(sources).map(source -> prove(source, sources, definitions))));
    }

    private Answer compare(TableName source, @Nullable TableDefinition definition) {
        if (definition == null) {
            return new Answer.Excused(null);
        }
        Shape now = Shape.of(definition);
        Optional<String> obstacle = Shape.obstacle(definition, question.downstream(), false);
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
                : Stream.concat(
                        sources.stream(), upstream.sourcesAmong(pending.replaced(), question.target()).stream());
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

    private static Answer gravest(Stream<Answer> answers) {
        return answers.max(Comparator.comparing(answer -> GRAVITY.indexOf(answer.getClass())))
                .orElse(new Answer.Fits());
    }
}
