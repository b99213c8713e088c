package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.TargetCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Leaves every target of a group empty, with a definition that all its sources' rows mean the same in. */
final class Preparation {
    private final CopyContext copy;
    private final Filter filter;
    private final TableMap map;
    private final Worker.Job job;
    private final Snapshot upstream;
    private final Map<TableName, TableDefinition> targets = new HashMap<>();
    private final List<Entry.Sql> clearing = new ArrayList<>();
    private final List<Entry.Sql> creating = new ArrayList<>();

    /** Changes nothing, so a refusal leaves all targets as they were. */
    Preparation(CopyContext copy, Worker.Job job, Group group, Snapshot upstream) {
        this.copy = copy;
        this.filter = copy.filter();
        this.map = job.map();
        this.job = job;
        this.upstream = upstream;
        group.upstreamNames().forEach(this::requireMembers);
        for (TableName target : group.targets()) {
            add(target, Lists.transform(group.sources().get(target), ListedTable::name));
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

    private void requireMembers(TableName source) {
        for (TableName member : upstream.members(source)) {
            if (!filter.includes(member) && !job.existing().contains(map.targetOf(member))) {
                throw new DrainerException(
                        ErrorCode.TABLE_MISMATCH,
                        "the MERGE table %s shows the rows of %s, which is outside the filter and missing downstream"
                                .formatted(source, member),
                        "take the member into the filter, or leave the MERGE table out with ignore-table; then start again");
            }
        }
    }

    private void add(TableName target, List<TableName> sources) {
        boolean mayCreate = !filter.apply(upstream.printed(sources.get(0))).isEmpty();
        boolean exists = job.existing().contains(target);
        if (exists && (!mayCreate || copy.rules().keeps(sources.get(0), target, job.state()))) {
            keep(target, sources);
        } else if (mayCreate) {
            clearing.addAll(exists ? copy.targets().removal(target) : List.of());
            create(target, sources.size() == 1 ? sources.get(0) : model(target, sources));
        } else {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the downstream has no table %s to copy into, and the filter keeps CREATE TABLE from it"
                            .formatted(target),
                    "create the table there, with no rows, and start again");
        }
    }

    /** The source whose definition fits all that are merged with it. */
    private TableName model(TableName target, List<TableName> sources) {
        TableName model = CopyRules.model(
                sources,
                (rows, table) -> obstacle(rows, madeLike(table, target), false).isEmpty());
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
        TableDefinition model = upstream.comparable(source);
        return new TableDefinition(target, model.engine(), model.columns(), model.uniqueKeys(), model.hiddenColumns());
    }

    private void create(TableName target, TableName source) {
        targets.put(target, upstream.definition(source));
        Snapshot.Creation creation = upstream.creation(source, target, spelling(source), job.implicitIndexes());
        creating.addAll(filter.apply(creation.create()));
        creating.addAll(creation.alterations());
    }

    private void keep(TableName target, List<TableName> sources) {
        try (TargetCatalog downstream = copy.targets().catalog()) {
            TableDefinition kept = downstream
                    .definition(target)
                    .orElseThrow(() -> new DrainerException(
                            ErrorCode.TABLE_MISMATCH,
                            "%s is no table downstream".formatted(target),
                            "put an empty table in its place, and start again"));
            targets.put(target, kept);
            TableDefinition comparable = downstream.comparable(kept);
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
            clearing.addAll(downstream.emptying(kept, spelling(sources.get(0))));
        }
    }

    private Optional<String> otherMembers(TableName source, TableName target, TargetCatalog downstream) {
        if (upstream.definition(source).storage() != Engine.MERGE) {
            return Optional.empty();
        }
        List<TableName> wanted = Lists.transform(upstream.members(source), map::targetOf);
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
        TableDefinition definition = upstream.definition(source);
        Engine from = definition.storage();
        Engine to = target.storage();
        // A table that shows the rows of others needs one like it, since their changes are not logged as its own.
        if (from.holdsRows() ? !to.holdsRows() : from != Engine.BLACKHOLE && !(kept && from == to)) {
            return Optional.of("%s is %s upstream and would be %s downstream, and a %s table holds no rows of its own"
                    .formatted(source, definition.engine(), target.engine(), from.holdsRows() ? to : from));
        }
        return Shape.obstacle(upstream.comparable(source), target, job.logsNames());
    }

    /** The target, not folded: a downstream that ignores letter case notes the spelling of a statement as the upstream's. */
    private TableName spelling(TableName source) {
        return filter.route(source);
    }
}
