package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.Shape;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.Unreplicable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.copy.Snapshot;
import io.drainer.spi.copy.TargetCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Leaves every target of a group empty, with a definition that all its sources' rows mean the same in. */
final class Preparation {
    private final CopyRound round;
    private final Filter filter;
    private final Snapshot upstream;
    private final Map<TableName, TableDefinition> targets = new HashMap<>();
    private final List<Entry.Sql> clearing = new ArrayList<>();
    private final List<Entry.Sql> creating = new ArrayList<>();

    /** Changes nothing, so a refusal leaves all targets as they were. */
    Preparation(CopyRound round, Group group, Snapshot upstream) {
        this.round = round;
        this.filter = round.copier.filter;
        this.upstream = upstream;
        requireAllSources(group);
        group.upstreamNames().forEach(this::requireReplicable);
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

    /** The snapshot stands for the whole target, so it must not lack a table that was created for it since the listing. */
    private void requireAllSources(Group group) {
        if (group.upstreamNames().stream().map(filter::rulesFor).anyMatch(SourceRules::isMerged)) {
            TableMap now = round.copier.map(upstream.tableNames());
            Set<TableName> sources = group.targets().stream()
                    .flatMap(target -> now.sourcesOf(target).stream())
                    .collect(toImmutableSet());
            if (!sources.equals(Set.copyOf(group.upstreamNames()))) {
                throw new ContentionException("another table is now routed to it");
            }
        }
    }

    /** The round has asked this of all tables, but one may have been altered since. */
    private void requireReplicable(TableName source) {
        Unreplicable.of(upstream.definition(source))
                .ifPresent(reason -> round.copier.rules.requireReplicable(Map.of(source, reason)));
    }

    private void requireMembers(TableName source) {
        for (TableName member : upstream.members(source)) {
            if (!filter.includes(member) && !round.existing.contains(round.map.targetOf(member))) {
                throw mismatch(
                        "the MERGE table %s shows the rows of %s, which is outside the filter and missing downstream"
                                .formatted(source, member),
                        "take the member into the filter, or leave the MERGE table out with ignore-table; then start again");
            }
        }
    }

    private void add(TableName target, List<TableName> sources) {
        if (sources.size() > 1 && upstream.definition(sources.get(0)).kind() == TableKind.SEQUENCE) {
            throw mismatch(
                    "the sequences %s are all routed to %s, which can hold only one".formatted(sources, target),
                    "route them to different names, or leave all but one out with ignore-table; then start again");
        }
        boolean mayCreate = !filter.apply(upstream.printed(sources.get(0))).isEmpty();
        boolean exists = round.existing.contains(target);
        if (exists && (!mayCreate || round.copier.rules.keeps(sources.get(0), target, round.session.copyState()))) {
            keep(target, sources);
        } else if (mayCreate) {
            clearing.addAll(exists ? round.copier.reader.removal(target) : List.of());
            create(target, sources.size() == 1 ? sources.get(0) : model(target, sources));
        } else {
            throw mismatch(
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
                throw mismatch(
                        "%s cannot be merged into a table like %s: %s".formatted(source, model, obstacle.get()),
                        "give the two one definition upstream, or route them to different tables; then start again");
            }
        }
        return model;
    }

    private TableDefinition madeLike(TableName source, TableName target) {
        TableDefinition model = upstream.comparable(source);
        return model.named(target);
    }

    private void create(TableName target, TableName source) {
        targets.put(target, upstream.definition(source));
        Snapshot.Creation creation = upstream.creation(source, target, spelling(source), round.implicitIndexes);
        creating.addAll(filter.apply(creation.create()));
        creating.addAll(creation.alterations());
    }

    private void keep(TableName target, List<TableName> sources) {
        try (TargetCatalog downstream = round.copier.sink.catalog()) {
            TableDefinition kept = downstream
                    .table(target)
                    .orElseThrow(() -> mismatch(
                            "%s is no table downstream".formatted(target),
                            "put an empty table in its place, and start again"));
            targets.put(target, kept);
            TableDefinition comparable = downstream.withExactMembers(kept);
            for (TableName source : sources) {
                Optional<String> obstacle =
                        obstacle(source, comparable, true).or(() -> otherMembers(source, target, downstream));
                if (obstacle.isPresent()) {
                    throw mismatch(
                            obstacle.get(),
                            "drop the table downstream, or give it the upstream's definition; then start again");
                }
            }
            clearing.addAll(downstream.emptying(kept, spelling(sources.get(0))));
        }
    }

    private Optional<String> otherMembers(TableName source, TableName target, TargetCatalog downstream) {
        if (upstream.definition(source).storage() != Engine.MERGE) {
            return Optional.empty();
        }
        List<TableName> wanted = Lists.transform(upstream.members(source), round.map::targetOf);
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
        if (definition.kind() != target.kind()) {
            return Optional.of("%s is %s upstream and would be %s downstream"
                    .formatted(source, definition.kind().words, target.kind().words));
        }
        Engine from = definition.storage();
        Engine to = target.storage();
        // A table that shows the rows of others needs one like it, since their changes are not logged as its own.
        if (from.holdsRows() ? !to.holdsRows() : from != Engine.BLACKHOLE && !(kept && from == to)) {
            return Optional.of("%s is %s upstream and would be %s downstream, and a %s table holds no rows of its own"
                    .formatted(source, definition.engine(), target.engine(), from.holdsRows() ? to : from));
        }
        return Shape.obstacle(upstream.comparable(source), target, round.logsColumnNames, round.logsBareRows);
    }

    /** The target, not folded: a downstream that ignores letter case notes the spelling of a statement as the upstream's. */
    private TableName spelling(TableName source) {
        return filter.route(source);
    }

    private static DrainerException mismatch(String problem, String remedy) {
        return new DrainerException(ErrorCode.TABLE_MISMATCH, problem, remedy);
    }
}
