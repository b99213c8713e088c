package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Leaves every target of a group empty, with a definition that all its sources' rows mean the same in. */
final class Preparation {
    private final Worker.Job job;
    private final Snapshots upstream;
    private final Map<TableName, TableDefinition> definitions;
    private final Map<TableName, TableDefinition> targets = new HashMap<>();
    private final List<Entry.Sql> clearing = new ArrayList<>();
    private final List<Entry.Sql> creating = new ArrayList<>();

    /**
     * Changes nothing, so a refusal leaves all targets as they were.
     *
     * @param definitions those of the group's sources
     */
    Preparation(Worker.Job job, Group group, Snapshots upstream, Map<TableName, TableDefinition> definitions) {
        this.job = job;
        this.upstream = upstream;
        this.definitions = definitions;
        for (TableName target : group.targets()) {
            add(target, Lists.transform(group.sources().get(target), CopyServer.Table::name));
        }
    }

    /** All targets are dropped before any is created, since an old foreign key may not fit a new parent. */
    Iterable<Entry.Sql> statements() {
        return Iterables.concat(clearing, creating);
    }

    /** Once the statements have run. */
    TableDefinition definitionOf(TableName target) {
        return requireNonNull(targets.get(target));
    }

    /** In this order, each passes over a name that is of the other kind. */
    static List<Entry.Sql> removal(TableName target) {
        return Stream.of("TABLE", "VIEW")
                .map(kind -> Definitions.statement("DROP %s IF EXISTS %s".formatted(kind, SqlText.quote(target))))
                .toList();
    }

    private void add(TableName target, List<TableName> sources) {
        sources.forEach(this::requireMembers);
        TableName first = sources.get(0);
        PrintedTable printed = upstream.reader().printed(first);
        boolean mayCreate = !routed(first, printed).isEmpty();
        boolean exists = job.existing().contains(target);
        if (exists
                && (!mayCreate
                        || job.settings().keepsDefinitions()
                        || job.kept().contains(target))) {
            keep(target, sources);
        } else if (mayCreate) {
            TableName model = sources.size() == 1 ? first : model(target, sources);
            clearing.addAll(exists ? removal(target) : List.of());
            create(
                    target,
                    model,
                    model.equals(first) ? printed : upstream.reader().printed(model));
        } else {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the downstream has no table %s to copy into, and the filter keeps CREATE TABLE from it"
                            .formatted(target),
                    "create the table there, with no rows, and start again");
        }
    }

    private void requireMembers(TableName source) {
        for (TableName member : members(source)) {
            if (!job.targeting().filter().includes(member)
                    && !job.existing().contains(job.targeting().target(member))) {
                throw new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        "the MERGE table %s shows the rows of %s, which is outside the filter and missing downstream"
                                .formatted(source, member),
                        "take the member into the filter, or leave the MERGE table out with ignore-table; then start again");
            }
        }
    }

    private List<TableName> members(TableName source) {
        return definition(source).storage() == Engine.MERGE
                ? upstream.reader().printed(source).union(source.schema())
                : List.of();
    }

    /** The source whose definition fits all that are merged with it, such as the one whose ENUM has the most members. */
    private TableName model(TableName target, List<TableName> sources) {
        TableName model = sources.get(0);
        for (TableName source : sources) {
            if (obstacle(source, madeLike(model, target), false).isPresent()
                    && obstacle(model, madeLike(source, target), false).isEmpty()) {
                model = source;
            }
        }
        TableDefinition merged = madeLike(model, target);
        for (TableName source : sources) {
            Optional<String> obstacle = obstacle(source, merged, false);
            if (obstacle.isPresent()) {
                throw new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        "%s cannot be merged into a table like %s: %s".formatted(source, model, obstacle.get()),
                        "give the two one definition upstream, or route them to different tables; then start again");
            }
        }
        return model;
    }

    private TableDefinition madeLike(TableName source, TableName target) {
        TableDefinition model = columns(source).comparable();
        return new TableDefinition(target, model.engine(), model.columns(), model.uniqueKeys(), model.hiddenColumns());
    }

    private void create(TableName target, TableName source, PrintedTable printed) {
        targets.put(target, definition(source));
        if (definition(source).storage() == Engine.FEDERATED) {
            // A query for more would go to the other server, and the engine takes no ALTER.
            creating.addAll(routed(source, printed));
            return;
        }
        ExactColumns columns = columns(source);
        PrintedTable table = columns.corrected(printed);
        if (definition(source).storage() == Engine.ARCHIVE) {
            // It would refuse every row, as below that number.
            table = table.withoutNextNumber();
        }
        List<String> afterwards = new ArrayList<>(columns.droppedDefaults(table));
        List<String> floats = columns.floatDefaults(table);
        // TiDB has its own names for foreign keys, and no index of it gives way to another.
        if (!job.toTidb()) {
            ImplicitIndexes.Rewritten rewritten = new ImplicitIndexes(source, table).rewrite(upstream.helper());
            table = rewritten.table();
            rewritten
                    .spares()
                    .forEach(number ->
                            afterwards.add("DROP FOREIGN KEY " + SqlText.quote(target.table() + "_ibfk_" + number)));
        }
        creating.addAll(routed(source, table));
        if (!afterwards.isEmpty()) {
            afterwards.addAll(floats);
            creating.add(Definitions.statement(
                    "ALTER TABLE %s %s".formatted(SqlText.quote(spelt(source)), String.join(", ", afterwards))));
        }
    }

    private void keep(TableName target, List<TableName> sources) {
        try (CopyServer downstream = CopyServer.downstream(job.settings().downstream())) {
            TableDefinition kept = downstream
                    .call(open -> new Catalog(open).table(target))
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.TABLE_MISMATCH,
                            "%s is no table downstream".formatted(target),
                            "put an empty table in its place, and start again"));
            targets.put(target, kept);
            ExactColumns columns = new ExactColumns(downstream, target, kept);
            // TiDB prints members as they are.
            TableDefinition comparable = job.toTidb() ? kept : columns.comparable();
            for (TableName source : sources) {
                obstacle(source, comparable, true)
                        .or(() -> otherMembers(source, target, downstream))
                        .ifPresent(obstacle -> {
                            throw new DrainerException(
                                    ErrorCode.TABLE_MISMATCH,
                                    obstacle,
                                    "drop the table downstream, or give it the upstream's definition; then start again");
                        });
            }
            if (kept.storage() == Engine.ARCHIVE) {
                // It cannot be truncated, so it is made anew as it is.
                downstream.execute("SET character_set_results = NULL");
                PrintedTable printed = downstream.printed(target);
                if (printed.hasNextNumber() || downstream.hasRows(target)) {
                    clearing.addAll(removal(target));
                    creating.add(Definitions.table(
                            spelt(sources.get(0)),
                            columns.corrected(printed).withoutNextNumber().named(spelt(sources.get(0)))));
                }
            } else if (kept.storage().holdsRows()) {
                // Not the others, where that would empty the tables that they show.
                clearing.add(Definitions.statement("TRUNCATE TABLE " + SqlText.quote(spelt(sources.get(0)))));
            }
        }
    }

    private Optional<String> otherMembers(TableName source, TableName target, CopyServer downstream) {
        if (definition(source).storage() != Engine.MERGE) {
            return Optional.empty();
        }
        List<TableName> wanted = Lists.transform(members(source), job.targeting()::target);
        // One that cannot be opened yet may be waiting for members that this copy creates.
        return downstream
                .members(target)
                .filter(present -> !present.equals(wanted))
                .map(present -> "the MERGE table %s has the members %s downstream, and needs %s"
                        .formatted(target, present, wanted));
    }

    /**
     * Why the source's rows cannot go into a table that was not created from it. The copy writes columns by name, but the
     * stream after it may go by position, and both give ENUM and SET values as numbers.
     */
    private Optional<String> obstacle(TableName source, TableDefinition target, boolean kept) {
        Engine from = definition(source).storage();
        Engine to = target.storage();
        // A table that shows the rows of others needs one like it, since their changes are not logged as its own.
        if (from.holdsRows() ? !to.holdsRows() : from != Engine.BLACKHOLE && !(kept && from == to)) {
            return Optional.of("%s is %s upstream and would be %s downstream, and a %s table holds no rows of its own"
                    .formatted(source, definition(source).engine(), target.engine(), from.holdsRows() ? to : from));
        }
        return Shape.obstacle(columns(source).comparable(), target, job.logsNames());
    }

    /** The target, not folded: a downstream that ignores letter case notes the spelling of a statement as the upstream's. */
    private TableName spelt(TableName source) {
        return job.targeting().filter().route(source);
    }

    private List<Entry.Sql> routed(TableName source, PrintedTable table) {
        return job.targeting().routed(Definitions.table(source, table), Entry.Sql.class);
    }

    private ExactColumns columns(TableName source) {
        return new ExactColumns(upstream.reader(), source, definition(source));
    }

    private TableDefinition definition(TableName source) {
        return requireNonNull(definitions.get(source));
    }
}
