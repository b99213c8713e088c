package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableListMultimap.flatteningToImmutableListMultimap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableKind;
import io.drainer.spi.TableSession;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.state.CopyState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pass over the pending names, by what the two sides held when it began. What is contended stays pending for the next
 * round. Workers may read its fields, but the catalog is for the thread that steps the copy.
 */
final class CopyRound {
    private static final Logger LOG = LoggerFactory.getLogger(CopyRound.class);
    /** What the rest of the node may have open on each side. */
    private static final int OTHER_UPSTREAM_CONNECTIONS = 4;

    private static final int OTHER_DOWNSTREAM_CONNECTIONS = 7;

    final Copier copier;
    final TableSession session;
    final UpstreamCatalog upstream;
    final String incarnation;
    final TableMap map;

    /** The node's upstream tables, by their targets. Routes may give one target several. */
    final ListMultimap<TableName, ListedTable> sources;

    /** The tables and views that the downstream has. */
    final Set<TableName> existing;

    final boolean logsColumnNames;
    final boolean logsBareRows;
    final boolean implicitIndexes;

    /** How many workers the accounts' limits leave room for, beside the node's other connections. */
    final int affordableWorkers;

    private final Linkage links;
    private final List<TableName> brokenMerges = new ArrayList<>();

    CopyRound(Copier copier, TableSession session, UpstreamCatalog upstream) {
        this.copier = copier;
        this.session = session;
        this.upstream = upstream;
        this.incarnation = upstream.incarnation();
        this.logsColumnNames = upstream.logsColumnNames();
        this.logsBareRows = upstream.logsBareRows();

        Map<TableName, ListedTable> listed = Maps.uniqueIndex(upstream.listTables(true), ListedTable::name);
        this.map = copier.mapAll(upstream, listed.keySet());
        this.sources = Multimaps.index(
                Lists.transform(map.sources(), name -> requireNonNull(listed.get(name))),
                source -> map.targetOf(source.name()));
        Set<TableName> pending = session.copyState().pending();
        copier.rules.requireReplicable(
                Maps.filterKeys(upstream.unreplicable(), source -> pending.contains(map.targetOf(source))));
        this.links = new Linkage(Sets.union(session.ownClaims().held(), pending).immutableCopy());
        try (TargetCatalog downstream = copier.sink.catalog()) {
            existing = downstream.tableNames().stream().map(session::fold).collect(toImmutableSet());
            implicitIndexes = downstream.hasImplicitIndexes();
            int spare = Math.min(
                    upstream.connectionLimit() - OTHER_UPSTREAM_CONNECTIONS,
                    downstream.connectionLimit() - OTHER_DOWNSTREAM_CONNECTIONS);
            affordableWorkers = Math.max(1, spare / Worker.CONNECTIONS_PER_SIDE);
            // The downstream's too: a key that has since been dropped upstream still acts in the part to be replayed.
            links.add(downstream.foreignKeys(), session::fold);
        }
        List<ForeignKey> keys = upstream.foreignKeys();
        links.add(keys, map::targetOf);
        requireSound(keys, pending);
        sources.forEach((target, source) -> {
            if (source.storage() == Engine.MERGE) {
                Optional<List<TableName>> members = upstream.members(source.name());
                members.orElse(List.of()).forEach(member -> links.addMember(target, map.targetOf(member)));
                if (members.isEmpty() && pending.contains(target)) {
                    brokenMerges.add(source.name());
                }
            }
        });
    }

    /** A table that DDL has brought into the filter was seen by no check. */
    private void requireSound(List<ForeignKey> keys, Set<TableName> pending) {
        Filter filter = copier.filter;
        List<ForeignKey> split = keys.stream()
                .filter(key -> filter.includes(key.child()) && pending.contains(map.targetOf(key.child())))
                .filter(filter::splitsCascade)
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

    /** Makes pending whatever has to share a snapshot with a pending table. */
    void includeLinkedTables() {
        CopyState state = session.copyState();
        Set<TableName> dragged = links.draggedAlongBy(state.pending());
        if (!dragged.isEmpty()) {
            copier.requireReplaceable(dragged);
            LOG.info(
                    "Also copying {}, because cascading foreign keys and MERGE tables need one snapshot.",
                    Joiner.on(", ").join(dragged));
            Set<TableName> withKept = links.draggedAlongBy(state.kept());
            session.save(state.restarting(dragged).keeping(Sets.intersection(dragged, withKept)));
        }
    }

    /**
     * Splits the pending tables so that no link joins two groups. The largest comes first, since it ends last. Sequences have
     * a round to themselves, because a table whose default reads one cannot be created before it.
     */
    List<Group> groups() {
        Set<TableName> sequences =
                pending(name -> sources.get(name).stream().anyMatch(source -> source.kind() == TableKind.SEQUENCE));
        Set<TableName> tables =
                sequences.isEmpty() ? pending(name -> sources.containsKey(name) && !isView(name)) : sequences;
        return links.groupsOf(Sets.intersection(sources.keySet(), tables)).stream()
                .map(linked -> new Group(linked.stream()
                        .filter(tables::contains)
                        .collect(flatteningToImmutableListMultimap(
                                target -> target, target -> sources.get(target).stream()))))
                .sorted(Comparator.comparingLong(Group::rows).reversed())
                .toList();
    }

    boolean isView(TableName target) {
        return sources.get(target).stream().anyMatch(ListedTable::isView);
    }

    Set<TableName> pending(Predicate<TableName> kind) {
        return ImmutableSet.copyOf(Sets.filter(session.copyState().pending(), kind::test));
    }
}
