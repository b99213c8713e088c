package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ForeignKey;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.copy.CopyHost;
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
    private static final int OTHER_UPSTREAM_CONNECTIONS = 4;
    private static final int OTHER_DOWNSTREAM_CONNECTIONS = 7;

    private final CopySettings settings;
    private final Targeting targeting;
    private final CopyHost host;
    private final CopyServer upstream;
    private final Definitions definitions;
    private final ListMultimap<TableName, CopyServer.Table> sources;
    private final Linkage links;
    private final List<TableName> brokenMerges = new ArrayList<>();
    private final Set<TableName> existing;
    private final boolean toTidb;
    private final int downstreamConnections;

    CopyRound(CopySettings settings, Targeting targeting, CopyHost host, CopyServer upstream) {
        this.settings = settings;
        this.targeting = targeting;
        this.host = host;
        this.upstream = upstream;
        this.definitions = new Definitions(upstream);
        this.sources = targeting.tables(upstream.tables());
        this.links =
                new Linkage(Sets.union(host.claimed(), host.state().pending()).immutableCopy());
        try (CopyServer downstream = CopyServer.downstream(settings.downstream())) {
            existing = downstream.tableNames().stream().map(targeting::fold).collect(toImmutableSet());
            toTidb = downstream.isTidb();
            downstreamConnections = downstream.connectionLimit();
            // The downstream's too: a key that has since been dropped upstream still acts in the part to be replayed.
            links.add(downstream.foreignKeys(), targeting::fold);
        }
        List<ForeignKey> keys = upstream.foreignKeys();
        links.add(keys, targeting::target);
        requireSound(keys);
        sources.forEach((target, source) -> {
            if (source.isMerge()) {
                Optional<List<TableName>> members = upstream.members(source.name());
                members.orElse(List.of()).forEach(member -> links.addMember(target, targeting.target(member)));
                if (members.isEmpty() && host.state().pending().contains(target)) {
                    brokenMerges.add(source.name());
                }
            }
        });
    }

    /** A table that DDL has brought into the filter was seen by no check. */
    private void requireSound(List<ForeignKey> keys) {
        List<ForeignKey> split = keys.stream()
                .filter(key -> targeting.filter().includes(key.child())
                        && host.state().pending().contains(targeting.target(key.child()))
                        && targeting.filter().splitsCascade(key))
                .toList();
        if (!split.isEmpty() && !upstream.logsCascades()) {
            split.forEach(targeting.filter()::requireSound);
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

    Set<TableName> existing() {
        return existing;
    }

    boolean toTidb() {
        return toTidb;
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
            steady(() -> targeting.databases(upstream.databases()).get(database).stream()
                            .map(name -> definitions.database(
                                    name, targeting.filter().takesDatabaseWhole(name)))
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
            CopyServer.Table source = sources.get(target).get(0);
            String home = source.name().schema();
            String routed = targeting.filter().route(source.name()).schema();
            if (!routed.equals(targeting.filter().routeDatabase(home))
                    && targeting.filter().creates(source.name(), source.isView())) {
                models.putIfAbsent(routed, home);
            }
        }
        models.forEach((name, model) -> host.execute(definitions.databaseLike(name, model)));
    }

    /** No statement names the collation that a routine takes from its database, so the database has it meanwhile. */
    private void create(Definitions.Database database) {
        String target = targeting.filter().routeDatabase(database.name());
        execute(database.create());
        String collation = database.collation();
        for (Definitions.Program program : database.programs()) {
            execute(program.drop());
            for (Entry.Sql create : targeting.routed(program.create(), Entry.Sql.class)) {
                collation = changeCollation(target, collation, program.collation());
                host.execute(create);
            }
        }
        changeCollation(target, collation, database.collation());
    }

    @CanIgnoreReturnValue
    private String changeCollation(String database, String from, String to) {
        if (!from.equals(to)) {
            host.execute(
                    Definitions.statement("ALTER DATABASE %s COLLATE `%s`".formatted(SqlText.quote(database), to)));
        }
        return to;
    }

    /** A name that the upstream no longer has is copied too: as its absence. */
    Map<TableName, Position> dropVanished() {
        Set<TableName> unlisted = pending(name -> !name.table().isEmpty() && !sources.containsKey(name));
        if (unlisted.isEmpty()) {
            return Map.of();
        }
        return steady(() -> upstream.tableNames().stream()
                        .filter(targeting.filter()::includes)
                        .map(targeting::target)
                        .filter(unlisted::contains)
                        .collect(toImmutableSet()))
                .map(reappeared -> {
                    Set<TableName> vanished = Sets.difference(unlisted, reappeared.value());
                    if (!settings.keepsDefinitions()) {
                        Sets.intersection(vanished, existing)
                                .forEach(name -> Preparation.removal(name).forEach(host::execute));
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
        new ViewCopy(targeting, host, upstream, views).run();
    }

    private boolean isView(TableName target) {
        return sources.get(target).stream().anyMatch(CopyServer.Table::isView);
    }

    private Set<TableName> pending(Predicate<TableName> kind) {
        return ImmutableSet.copyOf(Sets.filter(host.state().pending(), kind::test));
    }

    private void execute(Entry.Sql statement) {
        targeting.routed(statement, Entry.Sql.class).forEach(host::execute);
    }

    private <T> Optional<DefinitionSnapshot<T>> steady(Supplier<T> read) {
        return DefinitionSnapshot.steady(upstream, host.progress(), read);
    }
}
