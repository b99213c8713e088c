package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.CopyRules;
import io.drainer.mapping.Filter;
import io.drainer.mapping.TableMap;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.spi.Downstream;
import io.drainer.spi.TableSink;
import io.drainer.spi.Upstream;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.CopyTargets;
import io.drainer.spi.copy.Recopier;
import io.drainer.spi.copy.TableReader;
import io.drainer.spi.copy.TargetCatalog;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.state.CopyState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Loads the tables that the change stream alone cannot bring about, because they had rows before it. Creating one contacts nothing. */
public final class Copier implements Recopier {

    private final TableReader reader;
    private final CopyRules rules;
    private final Filter filter;
    private final CopyTargets targets;
    private final UnaryOperator<TableName> fold;
    private final CopyThreads threads;
    /** Falls with every connection that a server refuses, and outlasts the outage that this may cause. */
    private final AtomicInteger mostWorkers = new AtomicInteger(TableSink.COPY_SLOTS);

    /** {@code fold} gives the {@linkplain io.drainer.spi.Downstream#claimName name that a target is claimed under}. */
    public Copier(
            TableReader reader,
            CopyRules rules,
            CopyTargets targets,
            UnaryOperator<TableName> fold,
            CopyThreads threads) {
        this.reader = reader;
        this.rules = rules;
        this.filter = rules.filter();
        this.targets = targets;
        this.fold = fold;
        this.threads = threads;
    }

    /** Empty unless the one side has tables to read, and the other tables to fill. */
    public static Optional<Copier> between(Upstream upstream, Downstream downstream, CopyRules rules) {
        return downstream instanceof TableSink sink
                ? upstream.tables()
                        .map(reader -> new Copier(reader, rules, sink.targets(), sink::claimName, CopyThreads.REAL))
                : Optional.empty();
    }

    @Override
    public boolean copiesAtFirstStart() {
        return reader.copiesAtFirstStart();
    }

    /**
     * Notes that tables join the node, and with them any database that it does not have yet. Changes nothing.
     *
     * @param claims the node's present claims
     */
    public CopyState adding(CopyState state, Set<TableName> tables, Set<TableName> claims) {
        try (UpstreamCatalog upstream = reader.catalog();
                TargetCatalog downstream = targets.catalog()) {
            Set<String> growing = tables.stream().map(TableName::schema).collect(toImmutableSet());
            Set<String> known = claims.stream().map(TableName::schema).collect(toImmutableSet());
            Set<TableName> databases = Sets.filter(
                    map(List.of()).databases(upstream.databases()).keySet(),
                    database -> growing.contains(database.schema()) || !known.contains(database.schema()));
            return state.restarting(Sets.union(tables, databases))
                    .keeping(Sets.intersection(tables, tables(downstream, table -> !table.isView())));
        }
    }

    /** Refuses if a copy into these names would overwrite rows. */
    public void requireEmpty(Set<TableName> tables) {
        if (tables.isEmpty()) {
            return;
        }
        try (TargetCatalog downstream = targets.catalog()) {
            List<TableName> filled = Sets.intersection(tables, tables(downstream, ListedTable::holdsRows)).stream()
                    .sorted()
                    .filter(downstream::hasRows)
                    .toList();
            if (!filled.isEmpty()) {
                throw new DrainerException(
                        ErrorCode.TABLE_NOT_EMPTY,
                        "a copy would overwrite rows that are not this node's, in " + Phrases.list(filled),
                        "drop or empty those tables downstream, or leave them out of the filter; if you have loaded them yourself, state their position with 'drainer checkpoint set'");
            }
        }
    }

    @Override
    public void requireReplaceable(Set<TableName> tables) {
        if (tables.isEmpty()) {
            return;
        }

        try (UpstreamCatalog upstream = reader.catalog();
                TargetCatalog downstream = targets.catalog()) {
            // By its own name too, since the upstream may have dropped it.
            Set<TableName> filtered = map(Stream.concat(tables.stream(), upstream.tableNames().stream())
                            .filter(source -> filter.rulesFor(source).ignoresEvents())
                            .toList())
                    .targets();
            for (TableName table : Sets.intersection(
                    Sets.intersection(tables, filtered), tables(downstream, ListedTable::holdsRows))) {
                if (downstream.hasRows(table)) {
                    throw new DrainerException(
                            ErrorCode.TABLE_NOT_EMPTY,
                            "copying %s again would lose the rows that its event filter has kept".formatted(table),
                            ("save those rows, empty the table downstream, and use 'drainer recopy %s'; or, if it is only tied to"
                                            + " another table that is being copied, leave that one out of the filter")
                                    .formatted(table));
                }
            }
        }
    }

    @Override
    public List<String> lostByCopying(Set<TableName> tables, Set<TableName> claims, Set<String> changing) {
        try (UpstreamCatalog upstream = reader.catalog();
                TargetCatalog downstream = targets.catalog()) {
            return new OwnParts(rules.keepsAll(), map(upstream.tableNames()), fold, upstream, downstream)
                    .of(tables, claims, changing);
        }
    }

    /** The targets whose definitions may name these upstream tables: views, and tables with a foreign key to one. */
    public Set<TableName> dependents(Set<TableName> upstreamTables) {
        if (upstreamTables.isEmpty()) {
            return Set.of();
        }
        try (UpstreamCatalog upstream = reader.catalog()) {
            return map(Stream.concat(
                                    upstream.tables().stream()
                                            .filter(ListedTable::isView)
                                            .map(ListedTable::name),
                                    upstream.foreignKeys().stream()
                                            .filter(key -> upstreamTables.contains(key.parent()))
                                            .map(ForeignKey::child))
                            .toList())
                    .targets();
        }
    }

    private TableMap map(List<TableName> upstreamNames) {
        return filter.map(upstreamNames, fold);
    }

    private Set<TableName> tables(TargetCatalog downstream, Predicate<ListedTable> kind) {
        return downstream.tables().stream()
                .filter(kind)
                .map(table -> fold.apply(table.name()))
                .collect(toImmutableSet());
    }

    /** Starts on the pending names. */
    public CopyRun start(CopyHost host) {
        return new CopyRun(new CopyContext(reader, rules, targets, fold, host), this, threads, mostWorkers);
    }
}
