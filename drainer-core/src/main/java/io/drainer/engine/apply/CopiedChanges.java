package io.drainer.engine.apply;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.spi.TableSession;
import io.drainer.state.CopyState;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps from the downstream what its copied tables hold already. For rows that is a matter of positions. A statement is
 * passed over if any table that it names is ahead of it; the others that it would have changed are then copied anew.
 */
record CopiedChanges(CopyState state, TableSession session, Batch unit) {
    /** Takes out of the unit what must not be applied, and notes its restarts. */
    void remove() {
        unit.statements.removeIf(statement -> passesOver(statement.ddl()));
        unit.rows.removeIf(rows -> passesOverRowsOf(session.fold(rows.table().name())));
    }

    private boolean passesOverRowsOf(TableName table) {
        if (wasMissed(table)) {
            unit.restarts.add(table);
        }
        return holds(table) || unit.restarts.contains(table) || state.pending().contains(table);
    }

    private boolean passesOver(Ddl ddl) {
        Set<TableName> changed = names(ddl.changed());
        if (ddl instanceof Ddl.Database database && database.verb() == Ddl.Verb.DROP) {
            String schema = home(database.name()).schema();
            restartIfHeld(
                    Sets.filter(state.ahead().keySet(), name -> name.schema().equals(schema)));
        } else if (ddl instanceof Ddl.Database database) {
            return holds(home(database.name()));
        } else if (ddl instanceof Ddl.CreateTable create) {
            Set<TableName> like = create.like() == null ? Set.of() : names(List.of(create.like()));
            return passesOverChange(changed, Sets.union(like, Set.of(home(create.table()))), names(create.parents()));
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return (change.change() == Ddl.Change.TRUNCATE
                            && holds(session.fold(change.table().value())))
                    || passesOverChange(changed, Set.of(), names(change.parents()));
        } else if (ddl instanceof Ddl.Drop drop && !drop.type().isTableLike()) {
            // A copy adds routines and events but removes none. So a DROP runs, and the copy brings back what it
            // should not have taken.
            restartIfHeld(Set.of(home(drop.names().get(0))));
        } else if (ddl instanceof Ddl.Drop || ddl instanceof Ddl.Rename) {
            return passesOverChange(changed, Set.of(), Set.of());
        } else if (ddl instanceof Ddl.Define define) {
            return passesOverDefinition(define);
        }
        return false;
    }

    private boolean passesOverChange(Set<TableName> written, Set<TableName> read, Set<TableName> parents) {
        if (Stream.of(written, read, parents).flatMap(Set::stream).noneMatch(name -> holds(name) || wasMissed(name))) {
            return false;
        }
        // Between two snapshots, a cascade through the new foreign key would be lost.
        Stream<Position> snapshots = Sets.union(written, parents).stream().map(state.ahead()::get);
        boolean apart = !parents.isEmpty() && snapshots.distinct().count() > 1;
        // A definition that was kept is the user's, and lacks whatever the statement changed.
        unit.restarts.addAll(Sets.filter(
                written, table -> apart || !holds(table) || state.kept().contains(table)));
        return true;
    }

    private boolean passesOverDefinition(Ddl.Define define) {
        if (define.type().isTableLike()) {
            // A view may read any table, and call any function.
            return passesOverChange(names(List.of(define.name())), state.ahead().keySet(), Set.of());
        }
        if (define.newName() != null && (holds(home(define.name())) || holds(home(define.newName())))) {
            unit.restarts.addAll(List.of(home(define.name()), home(define.newName())));
            return true;
        }
        return holds(home(define.name()));
    }

    private void restartIfHeld(Set<TableName> names) {
        unit.restarts.addAll(Sets.filter(names, this::holds));
    }

    /** A table that joined the filter with its database, but had been dropped or renamed by the time that was listed. */
    private boolean wasMissed(TableName table) {
        return !session.ownClaims().holds(table)
                && !state.ahead().containsKey(table)
                && !state.pending().contains(table)
                && holds(home(table.schema()));
    }

    private boolean holds(TableName name) {
        return state.holds(name, unit.transaction());
    }

    private TableName home(Name name) {
        return home(name.value().schema());
    }

    private TableName home(String database) {
        return session.fold(CopyState.database(database));
    }

    private Set<TableName> names(List<Name> names) {
        return names.stream().map(Name::value).map(session::fold).collect(toImmutableSet());
    }
}
