package io.drainer.engine.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.state.CopyState;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps from the downstream what its copied tables hold already. For rows that is a matter of positions. A statement is
 * passed over if any table that it names is ahead of it; the others that it would have changed are then copied anew.
 */
final class CopiedChanges {
    /** Whether to run a statement, and the names to copy again either way. */
    record Fate(boolean runs, Set<TableName> restarts) {
        static final Fate RUN = new Fate(true, Set.of());
    }

    private final CopyState state;
    private final UnaryOperator<TableName> fold;
    private final Predicate<TableName> claimed;
    private final Position transaction;

    CopiedChanges(CopyState state, UnaryOperator<TableName> fold, Predicate<TableName> claimed, Position transaction) {
        this.claimed = claimed;
        this.state = state;
        this.fold = fold;
        this.transaction = transaction;
    }

    /** Takes out of a unit what must not be applied, and notes its restarts. */
    void removeFrom(Batch unit) {
        unit.statements.removeIf(statement -> {
            Fate fate = judge(statement.ddl());
            unit.restarts.addAll(fate.restarts());
            return !fate.runs();
        });
        unit.rows.removeIf(rows -> {
            TableName table = fold.apply(rows.table().name());
            if (wasMissed(table)) {
                unit.restarts.add(table);
            }
            return holds(table)
                    || unit.restarts.contains(table)
                    || state.pending().contains(table);
        });
    }

    private Fate judge(Ddl ddl) {
        if (ddl instanceof Ddl.Database database) {
            return database.verb() == Ddl.Verb.DROP
                    ? dropDatabase(database.name())
                    : new Fate(!holds(home(database.name())), Set.of());
        } else if (ddl instanceof Ddl.CreateTable create) {
            Set<TableName> read = Sets.union(names(create.like()), Set.of(home(create.table())));
            return change(names(create.table()), read, names(create.parents()));
        } else if (ddl instanceof Ddl.ChangeTable change
                && change.change() == Ddl.Change.TRUNCATE
                && holds(fold.apply(change.table().value()))) {
            return new Fate(false, Set.of());
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return change(names(ddl.changed()), Set.of(), names(change.parents()));
        } else if (ddl instanceof Ddl.Rename) {
            return change(names(ddl.changed()), Set.of(), Set.of());
        } else if (ddl instanceof Ddl.Drop drop) {
            return drop.type().isTableLike()
                    ? change(names(drop.names()), Set.of(), Set.of())
                    : removal(drop.names().get(0));
        } else if (ddl instanceof Ddl.Define define) {
            return define(define);
        }
        return Fate.RUN;
    }

    private Fate change(Set<TableName> written, Set<TableName> read, Set<TableName> parents) {
        if (Stream.of(written, read, parents).flatMap(Set::stream).noneMatch(name -> holds(name) || wasMissed(name))) {
            return Fate.RUN;
        }
        // Between two snapshots, a cascade through the new foreign key would be lost.
        boolean apart = !parents.isEmpty()
                && Sets.union(written, parents).stream()
                                .map(state.ahead()::get)
                                .distinct()
                                .count()
                        > 1;
        // A definition that was kept is the user's, and lacks whatever the statement changed.
        return new Fate(
                false,
                Sets.filter(
                        written, table -> apart || !holds(table) || state.kept().contains(table)));
    }

    private Fate define(Ddl.Define define) {
        if (define.type().isTableLike()) {
            // A view may read any table, and call any function.
            return change(names(define.name()), state.ahead().keySet(), Set.of());
        }
        if (define.newName() != null && (holds(home(define.name())) || holds(home(define.newName())))) {
            return new Fate(false, ImmutableSet.of(home(define.name()), home(define.newName())));
        }
        return new Fate(!holds(home(define.name())), Set.of());
    }

    /** A copy adds routines and events but removes none. So a DROP runs, and the copy brings back what it should not have taken. */
    private Fate removal(Name program) {
        return new Fate(true, Sets.filter(Set.of(home(program)), this::holds));
    }

    private Fate dropDatabase(String name) {
        String schema = home(name).schema();
        return new Fate(
                true, Sets.filter(state.ahead().keySet(), each -> each.schema().equals(schema) && holds(each)));
    }

    /** A table that joined the filter with its database, but had been dropped or renamed by the time that was listed. */
    private boolean wasMissed(TableName table) {
        return !claimed.test(table)
                && !state.ahead().containsKey(table)
                && !state.pending().contains(table)
                && holds(home(table.schema()));
    }

    private boolean holds(TableName name) {
        return state.holds(name, transaction);
    }

    private TableName home(Name name) {
        return home(name.value().schema());
    }

    private TableName home(String database) {
        return fold.apply(CopyState.database(database));
    }

    private Set<TableName> names(@Nullable Name... names) {
        return names(Arrays.stream(names).filter(Objects::nonNull).toList());
    }

    private Set<TableName> names(List<Name> names) {
        return names.stream().map(Name::value).map(fold).collect(toImmutableSet());
    }
}
