package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pass over the pending names. It does at once all that holds no rows, and leaves the tables to the workers. What is
 * contended stays pending for the next round.
 */
final class CopyRound {
    private static final Logger LOG = LoggerFactory.getLogger(CopyRound.class);
    /** What the rest of the node may have open on each side. */
    private static final int OTHER_UPSTREAM_CONNECTIONS = 4;

    private static final int OTHER_DOWNSTREAM_CONNECTIONS = 7;

    private final CopyContext copy;
    private final Filter filter;
    private final CopyHost host;
    private final UpstreamCatalog upstream;
    private final TableMap map;
    /** The node's upstream tables, by their targets. Routes may give one target several. */
    private final ListMultimap<TableName, ListedTable> sources;

    private final Linkage links;
    private final List<TableName> brokenMerges = new ArrayList<>();
    private final Set<TableName> existing;
    private final boolean logsNames;
    private final boolean implicitIndexes;

    private final int downstreamConnections;

    CopyRound(CopyContext copy, UpstreamCatalog upstream) {
        this.copy = copy;
        this.filter = copy.filter();
        this.host = copy.host();
        this.upstream = upstream;
        this.logsNames = upstream.logsColumnNames();

        Map<TableName, ListedTable> listed = Maps.uniqueIndex(upstream.tables(), ListedTable::name);
        this.map = copy.map(listed.keySet());
        this.sources = Multimaps.index(
                Lists.transform(map.sources(), name -> requireNonNull(listed.get(name))),
                source -> map.targetOf(source.name()));
        this.links =
                new Linkage(Sets.union(host.claimed(), host.state().pending()).immutableCopy());
        try (TargetCatalog downstream = copy.targets().catalog()) {
            existing = downstream.tableNames().stream().map(copy.fold()).collect(toImmutableSet());
            implicitIndexes = downstream.hasImplicitIndexes();
            downstreamConnections = downstream.connectionLimit();
            // The downstream's too: a key that has since been dropped upstream still acts in the part to be replayed.
            links.add(downstream.foreignKeys(), copy.fold());
        }
        List<ForeignKey> keys = upstream.foreignKeys();
        links.add(keys, map::targetOf);
        requireSound(keys);
        sources.forEach((target, source) -> {
            if (source.storage() == Engine.MERGE) {
                Optional<List<TableName>> members = upstream.members(source.name());
                members.orElse(List.of()).forEach(member -> links.addMember(target, map.targetOf(member)));
                if (members.isEmpty() && host.state().pending().contains(target)) {
                    brokenMerges.add(source.name());
                }
            }
        });
    }

    /** A table that DDL has brought into the filter was seen by no check. */
    private void requireSound(List<ForeignKey> keys) {
        List<ForeignKey> split = keys.stream()
                .filter(key -> filter.includes(key.child())
                        && host.state().pending().contains(map.targetOf(key.child()))
                        && filter.splitsCascade(key))
                .toList();
        if (!split.isEmpty() && !upstream.logsCascades()) {
            split.forEach(filter::requireSound);
        }
    }

    /** The upstream does not print a MERGE table that it cannot open. */
    void requireSoundMergeTables() {
        if (!brokenMerges.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.TABLE_MISMATCH,
                    "the upstream cannot open the MERGE table %s: a member is missing, or differs from it"
                            .formatted(Phrases.list(brokenMerges)),
                    "correct its UNION upstream, or leave it out with ignore-table; then start again");
        }
    }

    Worker.Job job() {
        return new Worker.Job(host.progress(), host.state(), map, existing, logsNames, implicitIndexes);
    }

    /** How many workers the accounts' limits leave room for, beside the node's other connections. */
    int affordableWorkers() {
        int spare = Math.min(
                upstream.connectionLimit() - OTHER_UPSTREAM_CONNECTIONS,
                downstreamConnections - OTHER_DOWNSTREAM_CONNECTIONS);
        return Math.max(1, spare / Worker.CONNECTIONS_PER_SIDE);
    }

    /** Makes pending whatever has to share a snapshot with a pending table. */
    void includeLinkedTables(Copier copier) {
        Set<TableName> dragged = links.draggedAlongBy(host.state().pending());
        copier.requireReplaceable(dragged);
        if (!dragged.isEmpty()) {
            LOG.info(
                    "Also copying {}, because cascading foreign keys and MERGE tables need one snapshot.",
                    Joiner.on(", ").join(dragged));
            Set<TableName> withKept = links.draggedAlongBy(host.state().kept());
            host.save(host.state().restarting(dragged).keeping(Sets.intersection(dragged, withKept)));
        }
    }

    Map<TableName, Position> copyDatabases() {
        Map<TableName, Position> done = new HashMap<>();
        for (TableName database : pending(name -> name.table().isEmpty())) {
            steady(() -> map.databases(upstream.databases()).get(database).stream()
                            .map(name -> upstream.database(name, filter.takesDatabaseWhole(name)))
                            .toList())
                    .ifPresent(reading -> {
                        reading.value().forEach(this::create);
                        done.put(database, reading.position());
                    });
        }
        createRoutedDatabases();
        return done;
    }

    /** Those that routes fill with single tables. Each gets the defaults of the first database that it has a table of. */
    private void createRoutedDatabases() {
        Map<String, String> models = new TreeMap<>();
        for (TableName target : pending(sources::containsKey)) {
            ListedTable source = sources.get(target).get(0);
            String home = source.name().schema();
            String routed = filter.route(source.name()).schema();
            if (!routed.equals(filter.routeDatabase(home))
                    && filter.rulesFor(source.name()).takesCreation(source.isView())) {
                models.putIfAbsent(routed, home);
            }
        }
        models.forEach((name, model) -> host.execute(upstream.databaseLike(name, model)));
    }

    /** No statement names the collation that a routine takes from its database, so the database has it meanwhile. */
    private void create(UpstreamCatalog.Database database) {
        String target = filter.routeDatabase(database.name());
        execute(database.create());
        String collation = database.collation();
        for (UpstreamCatalog.Program program : database.programs()) {
            execute(program.drop());
            for (Entry.Sql create : filter.apply(program.create())) {
                collation = changeCollation(target, collation, program.collation());
                host.execute(create);
            }
        }
        changeCollation(target, collation, database.collation());
    }

    @CanIgnoreReturnValue
    private String changeCollation(String database, String from, String to) {
        if (!from.equals(to)) {
            host.execute(copy.targets().collating(database, to));
        }
        return to;
    }

    /** A name that the upstream no longer has is copied too: as its absence. */
    Map<TableName, Position> dropVanished() {
        Set<TableName> unlisted = pending(name -> !name.table().isEmpty() && !sources.containsKey(name));
        if (unlisted.isEmpty()) {
            return Map.of();
        }
        return steady(() -> Sets.intersection(
                        unlisted, copy.map(upstream.tableNames()).targets()))
                .map(reappeared -> {
                    Set<TableName> vanished = Sets.difference(unlisted, reappeared.value());
                    if (!copy.rules().keepsAll()) {
                        Sets.intersection(vanished, existing).forEach(copy::remove);
                    }
                    return Maps.toMap(vanished, name -> reappeared.position());
                })
                .orElse(ImmutableMap.of());
    }

    List<Group> groups() {
        Set<TableName> tables = pending(name -> sources.containsKey(name) && !isView(name));
        return Group.of(ImmutableListMultimap.copyOf(Multimaps.filterKeys(sources, tables::contains)), links);
    }

    void copyViews() {
        Map<TableName, TableName> views = Maps.toMap(
                Sets.filter(sources.keySet(), this::isView),
                view -> sources.get(view).get(0).name());
        new ViewCopy(copy, upstream, views).run();
    }

    private boolean isView(TableName target) {
        return sources.get(target).stream().anyMatch(ListedTable::isView);
    }

    private Set<TableName> pending(Predicate<TableName> kind) {
        return ImmutableSet.copyOf(Sets.filter(host.state().pending(), kind::test));
    }

    private void execute(Entry.Sql statement) {
        filter.apply(statement).forEach(host::execute);
    }

    private <T> Optional<DefinitionSnapshot<T>> steady(Supplier<T> read) {
        return DefinitionSnapshot.steady(upstream, host.progress(), read);
    }
}
