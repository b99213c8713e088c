package io.drainer.engine.apply;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets rows without names into a table only if it has the {@link Shape} that its sources had. That holds once the two were
 * seen to agree, and for as long as both get the same DDL. For any other shape, the {@link ShapeWitness} is asked.
 *
 * <p>DDL that only one of them gets raises a {@link Doubt}. The checkpoint records that, and then nothing but a
 * proof lets rows in again.
 *
 * <p>For bare rows the shape includes signs and character sets. One statement can give the two sides different ones, since
 * text takes the default of its table or its database. So only a RENAME or a CREATE TABLE ... LIKE carries that part of a
 * proof along, and after any other DDL on the columns the witness is asked again.
 */
final class ShapeGuard {
    /** A shape that is let pass for now. */
    private record Excuse(long digest, @Nullable Position until) {}

    /** A merged table as it was, with its encodings if the statement may change those. */
    private record Former(Shape shape, boolean bare) {}

    /** The shape that each downstream table should have at the applier's position. It outlives the applier's connections. */
    static final class Memory {
        /** One that is forgotten costs a question to the witness. */
        private static final int MAX_TABLES = 100_000;

        /** A table has one digest for each kind of rows that its shape is proved for. */
        private final Cache<TableName, Set<Long>> digests =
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
    private final Map<TableName, Former> beforeAlter = new HashMap<>();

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
        Shape shape = Shape.of(table, layout.isBare());
        // A proof for the table's own sizes says nothing of rows that have others.
        boolean sameSizes = Shape.otherSizes(layout, table).isEmpty();
        long digest =
                sameSizes ? shape.digest() : shape.digest() + layout.columns().hashCode();
        Set<Doubt> doubts = doubtsAbout(target);
        boolean proved = sameSizes ? expects(target, shape) : proofsOf(target).contains(digest);
        if (doubts.isEmpty() && (layout.isNamed() || proved || isExcused(target, digest))) {
            return;
        }
        committer.await();
        if (!layout.isNamed()) {
            Answer answer =
                    witness.ask(new Question(layout, table, journal.state().progress(), requireNonNull(rows), doubts));
            if (answer instanceof Answer.Fits) {
                known.digests.put(
                        session.fold(target),
                        ImmutableSet.of(digest, shape.digest(), Shape.of(table).digest()));
            } else {
                accept(answer, layout, digest);
            }
        }
        lift(target);
    }

    private void accept(Answer answer, TableLayout layout, long digest) {
        TableName target = layout.name();
        boolean bare = layout.isBare();
        String mend = "give it the %s that the upstream's table had at this position"
                .formatted(bare ? "columns, members, signs and character sets" : "columns and members");
        if (answer instanceof Answer.Excused excused) {
            excuses.put(session.fold(target), new Excuse(digest, excused.until()));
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
                    (bare
                                    ? "rows for %s come without names, signs and character sets, and its columns may differ in those: %s"
                                    : "rows for %s come without the names of their columns, and it may have them in another order: %s")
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
        boolean recodes = ddl instanceof Ddl.ChangeTable change
                && change.clauses().columns().recodes();
        for (TableName source : sources) {
            TableName target = filter.route(source);
            expect(target, List.of(declared));
            excuses.remove(session.fold(target));
            // A table that is not there yet gets its shape from the statement, or is compared once it has been made.
            shapeOf(target, recodes)
                    .filter(shape -> shape.digest() != declared.digest())
                    .ifPresent(shape -> {
                        if (altersTarget && doubtsAbout(target).isEmpty()) {
                            beforeAlter.put(target, new Former(shape, recodes));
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
        Set<TableName> altered = new HashSet<>();
        for (Batch.Statement statement : statements) {
            Ddl ddl = statement.ddl();
            origins.putAll(ddl.renames());
            replaced.addAll(ddl.renames().keySet());
            replaced.addAll(ddl.renames().values());
            if (ddl instanceof Ddl.ChangeTable change
                    && !change.clauses().columns().equals(ColumnChanges.NONE)) {
                altered.add(change.table().value());
            }
            if (ddl instanceof Ddl.Drop drop && drop.type() == Ddl.ObjectType.TABLE) {
                drop.names().forEach(name -> replaced.add(name.value()));
            } else if (ddl instanceof Ddl.CreateTable create && create.like() == null) {
                expect(create.table().value(), List.of(create.clauses().declared()));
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
        Map<TableName, List<Boolean>> sound =
                Map.copyOf(Maps.transformValues(origins, origin -> soundFor(origin, !altered.contains(origin))));
        run.run();
        replaced.forEach(this::lift);
        doubted.forEach(table -> raise(table, null));
        // Columns and members that were only added at the end leave the rows of the other sources in place.
        beforeAlter.forEach((table, before) -> {
            if (shapeOf(table, before.bare)
                    .flatMap(after -> before.shape.misfitIn(after, false))
                    .isEmpty()) {
                lift(table);
            }
        });
        beforeAlter.clear();
        Sets.union(replaced, origins.keySet()).forEach(table -> excuses.remove(session.fold(table)));
        sound.forEach((table, kinds) -> {
            Optional<TableDefinition> after = kinds.isEmpty() ? Optional.empty() : definitionOf(table);
            expect(
                    table,
                    after.map(now -> Lists.transform(kinds, bare -> Shape.of(now, bare)))
                            .orElse(List.of()));
        });
    }

    private void expect(TableName table, List<Shape> shapes) {
        known.digests.put(session.fold(table), Set.copyOf(Lists.transform(shapes, Shape::digest)));
    }

    private Set<Long> proofsOf(TableName table) {
        return requireNonNullElse(known.digests.getIfPresent(session.fold(table)), Set.of());
    }

    private boolean expects(TableName table, Shape shape) {
        Set<Long> digests = known.digests.getIfPresent(session.fold(table));
        return digests != null ? digests.contains(shape.digest()) : witness.sawAtStart(session.fold(table), shape);
    }

    /** The kinds of rows that the table's present shape is proved for: true for bare ones, and false for others. */
    private List<Boolean> soundFor(TableName table, boolean keepsEncodings) {
        Optional<TableDefinition> definition = doubtsAbout(table).isEmpty() ? definitionOf(table) : Optional.empty();
        return definition.stream()
                .flatMap(now -> Stream.of(false, true)
                        .filter(bare -> (!bare || keepsEncodings) && expects(table, Shape.of(now, bare))))
                .toList();
    }

    private boolean isExcused(TableName table, long digest) {
        Excuse excuse = excuses.get(session.fold(table));
        return excuse != null && excuse.digest == digest;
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

    private Optional<Shape> shapeOf(TableName table, boolean bare) {
        return definitionOf(table).map(definition -> Shape.of(definition, bare));
    }

    private Optional<TableDefinition> definitionOf(TableName table) {
        return connection.tables().definitionOf(table);
    }
}
