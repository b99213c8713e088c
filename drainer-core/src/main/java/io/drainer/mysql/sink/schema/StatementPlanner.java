package io.drainer.mysql.sink.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Replacements;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableOptions;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.schema.PlannedChange.Names;
import io.drainer.mysql.sink.schema.PlannedChange.Steps;
import io.drainer.spi.SchemaChange;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans one statement: the names that it needs, the evidence that shows whether it ran, and how to run it. */
final class StatementPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(StatementPlanner.class);

    private final DdlSession downstream;
    private final NodeId node;
    private final Entry.Sql sql;
    private final Databases databases;
    private final Evidence evidence;
    private final AddedForeignKeys foreignKeys;

    StatementPlanner(DdlSession downstream, SchemaChange.Context context, Entry.Sql sql) {
        this.downstream = downstream;
        this.node = context.node();
        this.sql = sql;
        this.databases = new Databases(downstream, context, sql);
        this.evidence = new Evidence(downstream);
        this.foreignKeys = new AddedForeignKeys(downstream);
    }

    SchemaChange asChange(Steps plan, Supplier<List<Value.Bytes>> substitutes) {
        return new PlannedChange(downstream.session().name(), sql, plan, evidence, databases.defaults(), substitutes);
    }

    Steps plan() {
        Ddl ddl = DdlReader.read(sql);
        if (TableOptions.setsTiFlashReplica(sql)) {
            return new Steps(Names.NONE, this::setTiFlashReplica);
        } else if (ddl instanceof Ddl.Database database) {
            return database(database);
        } else if (ddl instanceof Ddl.CreateTable create) {
            return createTable(create);
        } else if (ddl instanceof Ddl.ChangeTable change) {
            return changeTable(change);
        } else if (ddl instanceof Ddl.Rename rename) {
            return rename(rename);
        } else if (ddl instanceof Ddl.Drop drop) {
            return drop(drop);
        } else if (ddl instanceof Ddl.Define define) {
            return define(define);
        }
        throw new IllegalArgumentException("the filters let through " + Statements.excerpt(sql));
    }

    /** It changes neither rows nor columns, and is safe to repeat. A cluster without TiFlash servers refuses it. */
    private void setTiFlashReplica() {
        if (!downstream.session().has(Trait.CLUSTER)) {
            LOG.info("Skipping {}: the downstream has no TiFlash", Statements.excerpt(sql));
            return;
        }
        try {
            downstream.run(sql);
        } catch (DrainerException refused) {
            LOG.warn("Skipping {}: {}", Statements.excerpt(sql), refused.problem());
        }
    }

    private Steps database(Ddl.Database database) {
        return switch (database.verb()) {
            case CREATE -> new Steps(Names.NONE, databases.planCreate(database));
            case ALTER -> new Steps(Names.NONE, databases.planAlter(database));
            case DROP -> {
                Set<TableName> own = databases.ownTables(database.name());
                yield new Steps(new Names(own, Set.of(), own), databases.planDrop(database.name(), own));
            }
        };
    }

    private Steps createTable(Ddl.CreateTable create) {
        Set<TableName> written = fold(create.changed());
        Set<TableName> referenced =
                Sets.union(fold(Stream.ofNullable(create.like()).toList()), fold(create.parents()));
        String database = create.table().value().schema();
        Optional<String> inherited = databases.inheritedIn(database);
        evidence.addDefinitions(written, sql);
        Runnable step = () -> {
            foreignKeys.requireSameEffect(sql, create);
            SqlEditor editor = new SqlEditor(sql).replace(create.startTransaction(), "");
            if (create.inheritsAfter() != null
                    && inherited.isPresent()
                    && !inherited.equals(downstream.databaseDefault(database))) {
                editor.insertAfter(create.inheritsAfter(), inherited.get());
            }
            downstream.run(foreignKeys.withParentColumns(editor.result()));
        };
        return new Steps(
                new Names(written, Sets.difference(referenced, written), Set.of()),
                () -> databases.within(Set.of(database), step));
    }

    private Steps changeTable(Ddl.ChangeTable change) {
        Set<TableName> written = fold(change.changed());
        databases.meet(change.table().value().schema());
        // Emptying a table or a partition leaves no trace, and is safe to repeat.
        if (change.change() != Ddl.Change.TRUNCATE && change.change() != Ddl.Change.TRUNCATE_PARTITION) {
            evidence.addDefinitions(written, sql);
        }
        if (change.partner() != null) {
            evidence.addContent(change.partner().value());
        } else if (change.reusesColumnName()) {
            evidence.addContent(change.table().value());
        }
        Name newName = change.newName();
        // MariaDB can turn a partition into a table, and a table into a partition.
        Name arriving = change.change() == Ddl.Change.DROP_PARTITION ? change.partner() : newName;
        Name staying = change.change() == Ddl.Change.ADD_PARTITION ? change.table() : newName;
        Names names = new Names(
                written,
                Sets.difference(fold(change.parents()), written),
                staying == null ? Set.of() : Sets.difference(written, fold(List.of(staying))));
        Set<String> entered = arriving == null ? Set.of() : entered(List.of(new Ddl.Move(change.table(), arriving)));
        Entry.Sql explicit = databases.withDefaultSpeltOut(change);
        Runnable step = () -> {
            foreignKeys.requireSameEffect(sql, change);
            new Alteration(downstream).run(foreignKeys.withParentColumns(explicit));
        };
        return new Steps(
                names,
                () -> databases.within(entered, step),
                () -> ExistingRows.unrepeatable(downstream, sql, change),
                () -> {});
    }

    /** A name that a table only passes through is not claimed: nodes may well use the same one. */
    private Steps rename(Ddl.Rename rename) {
        Map<TableName, TableName> origins = rename.origins(downstream::fold);
        Set<TableName> before = ImmutableSet.copyOf(origins.values());
        Set<TableName> after = origins.keySet();
        Names names = new Names(Sets.union(before, after), Set.of(), Sets.difference(before, after));
        Set<String> entered = entered(rename.moves());
        evidence.addDefinitions(names.written(), sql);
        TableMoves moves = new TableMoves(downstream, sql, rename, new RenameMarker(downstream, node));
        if (moves.needsMarker()) {
            evidence.addMarker(moves.marker());
        }
        return new Steps(names, () -> databases.within(entered, moves::run));
    }

    /** Not every server drops several objects atomically, so a DROP is made safe to repeat and needs no evidence. */
    private Steps drop(Ddl.Drop drop) {
        boolean cannotExist = drop.type().isPackage() && !downstream.session().has(Trait.MARIADB_GRAMMAR);
        if (cannotExist
                || (!drop.type().isTableLike() && !ownsProgram(drop.names().get(0)))) {
            return Steps.NOTHING;
        }
        Set<TableName> dropped = drop.type().isTableLike() ? fold(drop.names()) : Set.of();
        Entry.Sql repeatable = drop.conditional()
                ? sql
                : new SqlEditor(sql).insertAfter(drop.keyword(), "IF EXISTS").result();
        return new Steps(new Names(dropped, Set.of(), dropped), () -> downstream.run(repeatable));
    }

    private Steps define(Ddl.Define define) {
        Set<TableName> written = define.type().isTableLike() ? fold(define.changed()) : Set.of();
        Name target = requireNonNullElse(define.newName(), define.name());
        if (define.type().isTableLike()) {
            evidence.addDefinitions(written, sql);
        } else if (!ownsProgram(define.name())) {
            return Steps.NOTHING;
        } else if (!Replacements.replaces(sql)) {
            // One that replaces is safe to repeat, and may have been interrupted after its drop.
            evidence.addExistence(define.type(), define.name().value());
        }
        String database = target.value().schema();
        databases.meet(database);
        OrphanedObjects orphans = new OrphanedObjects(downstream, node);
        if (define.type() == Ddl.ObjectType.VIEW) {
            // An interrupted statement is always planned again, whether or not it has run.
            orphans.recover();
        }
        // MariaDB replaces a routine by itself, and so keeps the grants on it.
        Optional<Entry.Sql> drop =
                Replacements.replaces(sql) && !downstream.session().has(Trait.MARIADB_GRAMMAR)
                        ? Replacements.drop(sql)
                        : Optional.empty();
        Entry.Sql create = drop.isPresent() ? Replacements.withoutReplace(sql) : sql;
        Runnable step = () -> {
            drop.ifPresent(downstream::run);
            new Definers(downstream, orphans, create, (Ddl.Define) DdlReader.read(create)).run();
        };
        return new Steps(new Names(written, Set.of(), Set.of()), () -> databases.within(Set.of(database), step));
    }

    private boolean ownsProgram(Name name) {
        if (!downstream.session().has(Trait.STORED_PROGRAMS)) {
            // What a routine or an event writes upstream arrives as rows.
            LOG.warn("Skipping a statement about {}: the downstream has no routines or events", name.value());
            return false;
        }
        boolean owns = databases.claimPrograms(name.value().schema());
        if (!owns) {
            LOG.info(
                    "Skipping a statement about {}: another node applies the routines and events of that database",
                    name.value());
        }
        return owns;
    }

    /** The databases that tables move into from elsewhere. Any other holds the table already, so it cannot vanish. */
    private Set<String> entered(List<Ddl.Move> moves) {
        Set<String> entered = new HashSet<>();
        for (Ddl.Move move : moves) {
            String database = move.to().value().schema();
            if (!database.equals(move.from().value().schema()) && entered.add(database)) {
                databases.meet(database);
            }
        }
        return entered;
    }

    private Set<TableName> fold(List<Name> names) {
        return names.stream().map(Name::value).map(downstream::fold).collect(toImmutableSet());
    }
}
