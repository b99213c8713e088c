package io.drainer.engine.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.TableLayout;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.ShapeWitness.Answer;
import io.drainer.spi.ShapeWitness.Question;
import io.drainer.spi.TableConnection;
import io.drainer.spi.TableSession;
import io.drainer.state.Doubt;
import io.drainer.state.Journal;
import io.drainer.state.ResumeState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets rows without names into a table only if it has the {@link Shape} that its sources had. That holds once the two were
 * seen to agree, and for as long as both get the same DDL. For any other shape, the {@link ShapeWitness} is asked.
 *
 * <p>DDL that only one of them gets raises a {@link Doubt}. The checkpoint records that, and then nothing but a
 * proof lets rows in again.
 */
final class ShapeGuard {
    /** A shape that is let pass for now. */
    private record Excuse(long digest, @Nullable Position until) {}

    /** The shape that each downstream table should have at the applier's position. It outlives the applier's connections. */
    static final class Memory {
        /** One that is forgotten costs a question to the witness. */
        private static final int MAX_TABLES = 100_000;

        private final Cache<TableName, Long> digests =
                CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();
    }

    private final Memory known;
    private final ShapeWitness witness;
    private final Filter filter;
    private final TableSession session;
    private final TableConnection connection;
    private final Journal journal;
    private final Committer committer;
    private final Map<TableName, Excuse> excuses = new HashMap<>();

    /** The merged tables that the next statement alters for one of their sources. */
    private final Map<TableName, Shape> beforeAlter = new HashMap<>();

    private @Nullable Position rows;

    ShapeGuard(Applier.Parts parts, TableSession session, Memory known, Committer committer) {
        this.known = known;
        this.witness = parts.witness();
        this.filter = parts.filter();
        this.session = session;
        this.connection = session.connection();
        this.journal = session.journal();
        this.committer = committer;
        connection.beforeBinding(this::admit);
    }

    /** The rows that are prepared next reach up to here, with no DDL of ours among them. */
    void standAt(Position end) {
        rows = end;
        // By position, since the statement that an excuse rests on may have been skipped.
        if (excuses.values().removeIf(excuse -> excuse.until != null && end.covers(excuse.until))) {
            committer.await();
            connection.forgetDefinitions();
        }
    }

    private void admit(TableLayout layout, TableDefinition table) {
        TableName target = layout.name();
        Shape shape = Shape.of(table);
        Set<Doubt> doubts = doubtsAbout(target);
        if (doubts.isEmpty() && (layout.isNamed() || expects(target, shape) || isExcused(target, shape))) {
            return;
        }
        committer.await();
        if (!layout.isNamed()) {
            Answer answer =
                    witness.ask(new Question(target, table, journal.state().progress(), requireNonNull(rows), doubts));
            accept(answer, target, shape);
        }
        lift(target);
    }

    private void accept(Answer answer, TableName target, Shape shape) {
        String mend = "give it the columns and members that the upstream's table had at this position";
        if (answer instanceof Answer.Fits) {
            expect(target, shape);
        } else if (answer instanceof Answer.Excused excused) {
            excuses.put(session.fold(target), new Excuse(shape.digest(), excused.until()));
        } else if (answer instanceof Answer.Differs differs) {
            // Or else a start with the upstream down would let the rows in.
            raise(target, null);
            journal.save(journal.state());
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    differs.how(),
                    mend + ", and start again; tables that are merged need one order of columns and members, and then"
                            + " 'drainer recopy'");
        } else if (answer instanceof Answer.Unproven unproven) {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "rows for %s come without the names of their columns, and it may have them in another order: %s"
                            .formatted(target, unproven.why()),
                    "copy it again with 'drainer recopy'; or " + mend
                            + ", and run with ignore-checks = [\"tables\"] until the node is past this transaction");
        }
    }

    /**
     * A statement that is due may set these sources apart from their targets. The doubt is stored with the statement's intent
     * or its position, so that no crash loses it.
     */
    void doubt(Set<TableName> sources, Batch.Statement logged, boolean leftOut) {
        beforeAlter.clear();
        if (sources.isEmpty()) {
            return;
        }
        Ddl ddl = logged.ddl();
        Shape declared =
                ddl instanceof Ddl.CreateTable create ? create.clauses().declared() : Shape.NONE;
        boolean altersTarget = !leftOut && ddl instanceof Ddl.ChangeTable;
        for (TableName source : sources) {
            TableName target = filter.route(source);
            expect(target, declared);
            excuses.remove(session.fold(target));
            // A table that is not there yet gets its shape from the statement, or is compared once it has been made.
            shapeOf(target).filter(shape -> shape.digest() != declared.digest()).ifPresent(shape -> {
                if (altersTarget && doubtsAbout(target).isEmpty()) {
                    beforeAlter.put(target, shape);
                }
                raise(target, altersTarget ? null : source);
            });
        }
        connection.forgetDefinitions();
    }

    /** Runs statements that the downstream gets as the upstream did, and carries what is known of its tables across them. */
    void follow(List<Batch.Statement> statements, Runnable run) {
        // Each table whose shape comes from another's, or from its own before the statement.
        Map<TableName, TableName> origins = new HashMap<>();
        Set<TableName> replaced = new HashSet<>();
        for (Batch.Statement statement : statements) {
            Ddl ddl = statement.ddl();
            origins.putAll(ddl.renames());
            replaced.addAll(ddl.renames().keySet());
            replaced.addAll(ddl.renames().values());
            if (ddl instanceof Ddl.Drop drop && drop.type() == Ddl.ObjectType.TABLE) {
                drop.names().forEach(name -> replaced.add(name.value()));
            } else if (ddl instanceof Ddl.CreateTable create && create.like() == null) {
                expect(create.table().value(), create.clauses().declared());
            } else if (ddl instanceof Ddl.CreateTable create && create.like() != null && !create.conditional()) {
                origins.put(create.table().value(), create.like().value());
            } else if (ddl instanceof Ddl.ChangeTable change
                    && change.newName() == null
                    && !change.clauses().columns().equals(ColumnChanges.NONE)) {
                origins.put(change.table().value(), change.table().value());
            }
        }
        Set<TableName> doubted = Set.copyOf(
                Maps.filterValues(origins, origin -> !doubtsAbout(origin).isEmpty())
                        .keySet());
        Set<TableName> sound =
                Set.copyOf(Maps.filterValues(origins, this::isSound).keySet());
        run.run();
        replaced.forEach(this::lift);
        doubted.forEach(table -> raise(table, null));
        // Columns and members that were only added at the end leave the rows of the other sources in place.
        beforeAlter.forEach((table, before) -> {
            if (shapeOf(table).flatMap(after -> before.misfitIn(after, false)).isEmpty()) {
                lift(table);
            }
        });
        beforeAlter.clear();
        Sets.union(replaced, origins.keySet()).forEach(table -> excuses.remove(session.fold(table)));
        sound.forEach(table -> shapeOf(table).ifPresent(shape -> expect(table, shape)));
    }

    private void expect(TableName table, Shape shape) {
        known.digests.put(session.fold(table), shape.digest());
    }

    private boolean expects(TableName table, Shape shape) {
        Long digest = known.digests.getIfPresent(session.fold(table));
        return digest != null ? digest == shape.digest() : witness.sawAtStart(session.fold(table), shape);
    }

    private boolean isSound(TableName table) {
        return doubtsAbout(table).isEmpty()
                && shapeOf(table).filter(shape -> expects(table, shape)).isPresent();
    }

    private boolean isExcused(TableName table, Shape shape) {
        Excuse excuse = excuses.get(session.fold(table));
        return excuse != null && excuse.digest == shape.digest();
    }

    private Set<Doubt> doubtsAbout(TableName table) {
        return Set.copyOf(
                Sets.filter(journal.state().doubts(), doubt -> doubt.target().equals(session.fold(table))));
    }

    private void raise(TableName table, @Nullable TableName source) {
        ResumeState state = journal.state();
        journal.amend(state.withDoubts(Sets.union(state.doubts(), Set.of(new Doubt(session.fold(table), source)))));
    }

    private void lift(TableName table) {
        ResumeState state = journal.state();
        journal.amend(state.withDoubts(Sets.difference(state.doubts(), doubtsAbout(table))));
    }

    private Optional<Shape> shapeOf(TableName table) {
        return connection.tables().definitionOf(table).map(Shape::of);
    }
}
