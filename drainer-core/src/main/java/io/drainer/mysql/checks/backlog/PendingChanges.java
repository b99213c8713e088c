package io.drainer.mysql.checks.backlog;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.Shape;
import io.drainer.mysql.ddl.DdlReader;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What some statements do to tables, by the names that those statements use. */
public final class PendingChanges {
    /** An ALTER TABLE. */
    public record Alter(Position transaction, Entry.Sql statement, Ddl.ChangeTable ddl) {
        public ColumnChanges columns() {
            return ddl.clauses().columns();
        }
    }

    /** A DROP or a RENAME, after which the name stands for another table or none. A database has an empty table name. */
    private record Replacement(Position transaction, TableName name) {}

    // The keys are in lower case, since a server may take any spelling for one table.
    private final Multimap<TableName, Alter> alters;
    private final Multimap<TableName, Replacement> replacements;

    public PendingChanges() {
        alters = ArrayListMultimap.create();
        replacements = ArrayListMultimap.create();
    }

    /** A live view of those of the statements that follow a position. */
    public PendingChanges(PendingChanges all, Position after) {
        alters = Multimaps.filterValues(all.alters, alter -> !after.covers(alter.transaction()));
        replacements = Multimaps.filterValues(all.replacements, each -> !after.covers(each.transaction()));
    }

    public void add(Position transaction, Entry.Sql statement) {
        try {
            Ddl ddl = DdlReader.read(statement);
            replacedBy(ddl).forEach(name -> replacements.put(key(name), new Replacement(transaction, name)));
            if (ddl instanceof Ddl.ChangeTable change && change.change() == Ddl.Change.ALTER) {
                alters.put(key(change.table().value()), new Alter(transaction, statement, change));
            }
        } catch (DrainerException unreadable) {
            // The node stops there, and until then such a statement excuses nothing.
        }
    }

    /** A CREATE replaces nothing: it fails or does nothing where there is a table. */
    private static Stream<TableName> replacedBy(Ddl ddl) {
        if (ddl instanceof Ddl.Database database && database.verb() == Ddl.Verb.DROP) {
            return Stream.of(new TableName(database.name(), ""));
        } else if (ddl instanceof Ddl.Drop drop && drop.type() == Ddl.ObjectType.TABLE) {
            return drop.names().stream().map(Name::value);
        }
        return ddl.renames().entrySet().stream().flatMap(move -> Stream.of(move.getKey(), move.getValue()));
    }

    public Stream<Alter> altersOf(TableName table) {
        return alters.get(key(table)).stream();
    }

    public boolean replaces(TableName table) {
        return replacementsOf(table).findAny().isPresent();
    }

    private Stream<Position> replacementsOf(TableName table) {
        return Stream.of(table, new TableName(table.schema(), ""))
                .flatMap(name -> replacements.get(key(name)).stream())
                .map(Replacement::transaction);
    }

    /** The first ALTER of the table's columns, or else the first statement that replaces it. */
    public Optional<Position> nextChangeOf(TableName table) {
        Stream<Alter> ofColumns =
                altersOf(table).filter(alter -> !alter.columns().equals(ColumnChanges.NONE));
        return Stream.concat(ofColumns.map(Alter::transaction), replacementsOf(table))
                .findFirst();
    }

    /** The tables that are dropped or renamed, which the upstream may no longer list. */
    public List<TableName> replaced() {
        return replacements.values().stream()
                .map(Replacement::name)
                .filter(name -> !name.table().isEmpty())
                .toList();
    }

    /** Whether the source, which has this shape now, may have fitted the target before the statements. */
    public boolean excusesShape(TableName source, Shape now, Shape target, boolean byName) {
        ColumnChanges since = columnChangesOf(source);
        return replaces(source)
                || since.untouched(now)
                        .misfitIn(since.untouched(target), byName)
                        .isEmpty();
    }

    boolean changesEngine(TableName table) {
        return replaces(table)
                || altersOf(table).anyMatch(alter -> alter.ddl().clauses().engine() != null);
    }

    boolean changesForeignKey(TableName child, TableName parent, Map<String, String> columns) {
        return replaces(child)
                || replaces(parent)
                || altersOf(child).anyMatch(alter -> alter.ddl().clauses().dropsForeignKey())
                || altersOf(child)
                        .flatMap(alter -> alter.ddl().parents().stream())
                        .anyMatch(added -> key(added.value()).equals(key(parent)))
                || !Collections.disjoint(columnChangesOf(child).moved(), columns.keySet())
                || !Collections.disjoint(columnChangesOf(parent).moved(), columns.values());
    }

    private ColumnChanges columnChangesOf(TableName table) {
        return altersOf(table).map(Alter::columns).reduce(ColumnChanges.NONE, ColumnChanges::and);
    }

    private static TableName key(TableName name) {
        return CaseRule.IGNORED.fold(name);
    }
}
