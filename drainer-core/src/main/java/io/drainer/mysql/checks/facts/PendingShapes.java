package io.drainer.mysql.checks.facts;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.ColumnChanges;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.table.Shape;
import io.drainer.mysql.ddl.ColumnClauses;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the statements that {@link PendingDdl} has read do to the {@linkplain Shape shapes} of the upstream's tables. */
public final class PendingShapes {
    /** An ALTER TABLE that changes columns. */
    public record Alter(Position transaction, Entry.Sql statement, ColumnChanges columns) {}

    /** A DROP or a RENAME, after which the name stands for another table or none. A database has an empty table name. */
    private record Replacement(Position transaction, TableName name) {}

    // The keys are in lower case, since the upstream may take any spelling for one table.
    private final ListMultimap<TableName, Alter> alters;
    private final ListMultimap<TableName, Replacement> replacements;
    private final Predicate<Position> counts;

    PendingShapes() {
        this(ArrayListMultimap.create(), ArrayListMultimap.create(), transaction -> true);
    }

    private PendingShapes(
            ListMultimap<TableName, Alter> alters,
            ListMultimap<TableName, Replacement> replacements,
            Predicate<Position> counts) {
        this.alters = alters;
        this.replacements = replacements;
        this.counts = counts;
    }

    /** A live view of the statements that follow a position. */
    public PendingShapes after(Position position) {
        return new PendingShapes(alters, replacements, transaction -> !position.covers(transaction));
    }

    void add(Position transaction, Entry.Sql statement) {
        try {
            Ddl ddl = DdlReader.read(statement);
            replacedBy(ddl).forEach(name -> replacements.put(key(name), new Replacement(transaction, name)));
            if (ddl instanceof Ddl.ChangeTable change) {
                ColumnChanges columns = ColumnClauses.changed(statement, change);
                if (!columns.equals(ColumnChanges.NONE)) {
                    alters.put(key(change.table().value()), new Alter(transaction, statement, columns));
                }
            }
        } catch (DrainerException unreadable) {
            // The node stops there, and until then such a statement excuses nothing.
        }
    }

    /** A CREATE replaces nothing: it fails or does nothing where there is a table. */
    static Stream<TableName> replacedBy(Ddl ddl) {
        if (ddl instanceof Ddl.Database database && database.verb() == Ddl.Verb.DROP) {
            return Stream.of(new TableName(database.name(), ""));
        } else if (ddl instanceof Ddl.Drop drop && drop.type() == Ddl.ObjectType.TABLE) {
            return drop.names().stream().map(Name::value);
        }
        return ddl.renames().entrySet().stream().flatMap(move -> Stream.of(move.getKey(), move.getValue()));
    }

    public List<Alter> altersOf(TableName source) {
        return alters.get(key(source)).stream()
                .filter(alter -> counts.test(alter.transaction()))
                .toList();
    }

    public boolean replaces(TableName source) {
        return replacementsOf(source).findAny().isPresent();
    }

    private Stream<Position> replacementsOf(TableName source) {
        return Stream.of(source, new TableName(source.schema(), ""))
                .flatMap(name -> replacements.get(key(name)).stream())
                .map(Replacement::transaction)
                .filter(counts);
    }

    /** The first ALTER of the table's columns, or else the first statement that replaces it. */
    public Optional<Position> nextChangeOf(TableName source) {
        return Stream.concat(altersOf(source).stream().map(Alter::transaction), replacementsOf(source))
                .findFirst();
    }

    /** The tables that are dropped or renamed, which the upstream may no longer list. */
    public Stream<TableName> replaced() {
        return replacements.values().stream()
                .filter(replacement -> counts.test(replacement.transaction()))
                .map(Replacement::name)
                .filter(name -> !name.table().isEmpty());
    }

    /** Whether the source, which has this shape now, may have fitted the target before the statements. */
    public boolean excuses(TableName source, Shape now, Shape target, boolean byName) {
        ColumnChanges since =
                altersOf(source).stream().map(Alter::columns).reduce(ColumnChanges.NONE, ColumnChanges::and);
        Set<String> unplaced = Sets.union(since.appended(), since.moved());
        return replaces(source)
                || now.without(unplaced, since.relabelled())
                        .misfitIn(target.without(unplaced, since.relabelled()), byName)
                        .isEmpty();
    }

    private static TableName key(TableName name) {
        return Catalog.fold(name, true);
    }
}
