package io.drainer.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.drainer.catalog.Shape;
import io.drainer.catalog.TableDefinition;
import io.drainer.change.Entry;
import io.drainer.change.TableLayout;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.ddl.ColumnChanges;
import io.drainer.ddl.ColumnClauses;
import io.drainer.ddl.Ddl;
import io.drainer.ddl.DdlReader;
import io.drainer.error.DrainerException;
import io.drainer.error.ErrorCode;
import io.drainer.sink.SinkConnection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets rows without names into a table only if it has the {@link Shape} that its sources had. That holds once the two were
 * seen to agree, and for as long as both get the same DDL. For any other shape, the {@link ShapeWitness} is asked.
 *
 * <p>DDL that only one of them gets makes the table <em>unproven</em>. The checkpoint records that, and then nothing but a
 * proof lets rows in again.
 */
final class ShapeGuard {
    private final KnownShapes known;
    private final UnaryOperator<TableName> fold;
    private final SinkConnection connection;
    private final Journal journal;
    private final WriteSlot writes;

    /** The merged tables that the next statement alters for one of their sources. */
    private final Map<TableName, Shape> beforeAlter = new HashMap<>();

    private @Nullable Position rows;

    ShapeGuard(Applier.Parts parts, SinkConnection connection, Journal journal, WriteSlot writes) {
        this.known = parts.shapes();
        this.fold = parts.sink()::claimName;
        this.connection = connection;
        this.journal = journal;
        this.writes = writes;
        connection.beforeBinding(this::admit);
    }

    /** The rows that are prepared next reach up to here, with no DDL among them. */
    void standAt(Position end) {
        rows = end;
    }

    private void admit(TableLayout layout, TableDefinition table) {
        TableName target = layout.name();
        Shape shape = Shape.of(table);
        boolean strict = isUnproven(target);
        if (!strict && (layout.isNamed() || known.expects(target, shape))) {
            return;
        }
        writes.await();
        if (layout.isNamed()) {
            mark(Set.of(target), false);
            return;
        }
        Optional<ShapeWitness.Objection> objection = known.witness()
                .ask(new ShapeWitness.Question(
                        target, table, journal.state().progress(), requireNonNull(rows), strict));
        if (objection.isEmpty()) {
            known.expect(target, shape);
            mark(Set.of(target), false);
            return;
        }
        if (objection.get().certain()) {
            // Or else a start with the upstream down would let the rows in.
            mark(Set.of(target), true);
            journal.save(journal.state());
        }
        throw refusal(target, objection.get());
    }

    private static DrainerException refusal(TableName target, ShapeWitness.Objection objection) {
        String mend = "give it the columns and members that the upstream's table had at this position";
        String waive = "run with ignore-checks = [\"tables\"] until it is past this transaction";
        return objection.certain()
                ? new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        objection.reason(),
                        mend + ", and start again; tables that are merged need one order of columns and members, and"
                                + " then 'drainer recopy'")
                : new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        "rows for %s come without the names of their columns, and it may have them in another order: %s"
                                .formatted(target, objection.reason()),
                        "copy it again with 'drainer recopy'; or " + mend + ", and have the node " + waive);
    }

    /**
     * A statement that is due may set these tables apart from a source. The doubt is stored with the statement's intent or
     * its position, so that no crash loses it.
     */
    void doubt(Set<TableName> strayed, Entry.Sql logged, boolean leftOut) {
        beforeAlter.clear();
        if (strayed.isEmpty()) {
            return;
        }
        Ddl ddl = DdlReader.read(logged);
        Shape declared = ddl instanceof Ddl.CreateTable create ? ColumnClauses.declared(logged, create) : Shape.NONE;
        for (TableName table : strayed) {
            Optional<Shape> shape = shapeOf(table);
            known.expect(table, declared);
            // One that is not there yet gets its shape from the statement, or is compared when it has been made by
            // hand.
            if (shape.isPresent() && shape.get().digest() != declared.digest()) {
                if (!leftOut && ddl instanceof Ddl.ChangeTable && !isUnproven(table)) {
                    beforeAlter.put(table, shape.get());
                }
                mark(Set.of(table), true);
            }
        }
        connection.forgetDefinitions();
    }

    /** Runs statements that the downstream gets as the upstream did, and carries what is known of its tables across them. */
    void follow(List<Entry.Sql> statements, Runnable run) {
        // Each table whose shape comes from another's, or from its own before the statement.
        Map<TableName, TableName> origins = new HashMap<>();
        Set<TableName> replaced = new HashSet<>();
        for (Entry.Sql statement : statements) {
            Ddl ddl = DdlReader.read(statement);
            origins.putAll(ddl.renames());
            replaced.addAll(ddl.renames().keySet());
            replaced.addAll(ddl.renames().values());
            if (ddl instanceof Ddl.Drop drop && drop.type() == Ddl.ObjectType.TABLE) {
                drop.names().forEach(name -> replaced.add(name.value()));
            } else if (ddl instanceof Ddl.CreateTable create && create.like() == null) {
                known.expect(create.table().value(), ColumnClauses.declared(statement, create));
            } else if (ddl instanceof Ddl.CreateTable create && create.like() != null && !create.conditional()) {
                origins.put(create.table().value(), create.like().value());
            } else if (ddl instanceof Ddl.ChangeTable change
                    && change.newName() == null
                    && !ColumnClauses.changed(statement, change).equals(ColumnChanges.NONE)) {
                origins.put(change.table().value(), change.table().value());
            }
        }
        Set<TableName> unproven =
                Set.copyOf(Maps.filterValues(origins, this::isUnproven).keySet());
        Set<TableName> sound =
                Set.copyOf(Maps.filterValues(origins, this::isSound).keySet());
        run.run();
        mark(replaced, false);
        mark(unproven, true);
        // Columns and members that were only added at the end leave the rows of the other sources in place.
        beforeAlter.forEach((table, before) -> mark(
                Set.of(table),
                shapeOf(table).flatMap(after -> before.misfitIn(after, false)).isPresent()));
        beforeAlter.clear();
        sound.forEach(table -> shapeOf(table).ifPresent(shape -> known.expect(table, shape)));
    }

    private boolean isSound(TableName table) {
        return !isUnproven(table)
                && shapeOf(table).filter(shape -> known.expects(table, shape)).isPresent();
    }

    private boolean isUnproven(TableName table) {
        return journal.state().unproven().contains(fold.apply(table));
    }

    private void mark(Set<TableName> tables, boolean unproven) {
        Set<TableName> names = tables.stream().map(fold).collect(toImmutableSet());
        Set<TableName> before = journal.state().unproven();
        journal.amend(
                journal.state().withUnproven(unproven ? Sets.union(before, names) : Sets.difference(before, names)));
    }

    private Optional<Shape> shapeOf(TableName table) {
        return connection.tables().definitionOf(table).map(Shape::of);
    }
}
