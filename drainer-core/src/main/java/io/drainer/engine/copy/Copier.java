package io.drainer.engine.copy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.model.table.ForeignKey;
import io.drainer.spi.TableSink;
import io.drainer.spi.copy.CopyHost;
import io.drainer.spi.copy.CopyJob;
import io.drainer.spi.copy.Recopier;
import io.drainer.state.CopyState;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Copies from MySQL to MySQL or TiDB. Creating one contacts nothing. */
public final class Copier implements Recopier {

    private final CopySettings settings;
    private final Targeting targeting;

    /** Falls with every connection that a server refuses, and outlasts the outage that this may cause. */
    private final AtomicInteger mostWorkers = new AtomicInteger(TableSink.COPY_SLOTS);

    public Copier(CopySettings settings, Filter filter, TableSink sink) {
        this.settings = settings;
        this.targeting = new Targeting(filter, sink);
    }

    @Override
    public boolean copiesAtFirstStart() {
        return settings.atFirstStart();
    }

    /**
     * Notes that tables join the node, and with them any database that it does not have yet. Changes nothing.
     *
     * @param claims the node's present claims
     */
    public CopyState adding(CopyState state, Set<TableName> tables, Set<TableName> claims) {
        try (CopyServer upstream = CopyServer.upstream(settings.upstream());
                CopyServer downstream = CopyServer.downstream(settings.downstream())) {
            Set<String> growing = tables.stream().map(TableName::schema).collect(toImmutableSet());
            Set<String> known = claims.stream().map(TableName::schema).collect(toImmutableSet());
            Set<TableName> databases = Sets.filter(
                    targeting.databases(upstream.databases()).keySet(),
                    database -> growing.contains(database.schema()) || !known.contains(database.schema()));
            return state.restarting(Sets.union(tables, databases))
                    .keeping(Sets.intersection(tables, baseTables(downstream)));
        }
    }

    /** Refuses if a copy into these names would overwrite rows. */
    public void requireEmpty(Set<TableName> tables) {
        if (tables.isEmpty()) {
            return;
        }
        try (CopyServer downstream = CopyServer.downstream(settings.downstream())) {
            List<TableName> filled = Sets.intersection(tables, tablesWithOwnRows(downstream)).stream()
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
        Filter filter = targeting.filter();
        try (CopyServer upstream = CopyServer.upstream(settings.upstream());
                CopyServer downstream = CopyServer.downstream(settings.downstream())) {
            // By its own name too, since the upstream may have dropped it.
            Set<TableName> filtered = Sets.union(tables, upstream.tableNames()).stream()
                    .filter(filter::includes)
                    .filter(filter::ignoresEvents)
                    .map(targeting::target)
                    .collect(toImmutableSet());
            for (TableName table :
                    Sets.intersection(Sets.intersection(tables, filtered), tablesWithOwnRows(downstream))) {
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
        try (CopyServer upstream = CopyServer.upstream(settings.upstream());
                CopyServer downstream = CopyServer.downstream(settings.downstream())) {
            return new OwnParts(settings, targeting, upstream, downstream).of(tables, claims, changing);
        }
    }

    /** The targets whose definitions may name these upstream tables: views, and tables with a foreign key to one. */
    public Set<TableName> dependents(Set<TableName> upstreamTables) {
        if (upstreamTables.isEmpty()) {
            return Set.of();
        }
        try (CopyServer upstream = CopyServer.upstream(settings.upstream())) {
            return Stream.concat(
                            upstream.tables().stream()
                                    .filter(CopyServer.Table::isView)
                                    .map(CopyServer.Table::name),
                            upstream.foreignKeys().stream()
                                    .filter(key -> upstreamTables.contains(key.parent()))
                                    .map(ForeignKey::child))
                    .filter(targeting.filter()::includes)
                    .map(targeting::target)
                    .collect(toImmutableSet());
        }
    }

    private Set<TableName> baseTables(CopyServer downstream) {
        return tables(downstream, any -> true);
    }

    private Set<TableName> tablesWithOwnRows(CopyServer downstream) {
        return tables(downstream, CopyServer.Table::holdsRows);
    }

    private Set<TableName> tables(CopyServer downstream, Predicate<CopyServer.Table> kind) {
        return downstream.tables().stream()
                .filter(table -> !table.isView() && kind.test(table))
                .map(table -> targeting.fold(table.name()))
                .collect(toImmutableSet());
    }

    @Override
    public CopyJob start(CopyHost host) {
        return new CopyRun(settings, targeting, host, this, mostWorkers);
    }
}
