package io.drainer.mysql.checks.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the checks keep of a {@link TablePair}. The traits are those of the downstream's table, or else of the one that it
 * will get from the upstream; a table that neither side shows has none.
 *
 * @param upstreamEngine null if that side does not show the table; so is {@code downstreamEngine}
 * @param leastRowBytes see {@link InnoDbPages#leastRowBytes}
 */
public record TableOutline(
        TableName source,
        TableName target,
        @Nullable String upstreamEngine,
        @Nullable String downstreamEngine,
        boolean keyless,
        boolean lacksPrimaryKeyUpstream,
        boolean lacksPrimaryKeyDownstream,
        boolean nonTransactional,
        boolean hasJson,
        int leastRowBytes) {

    static TableOutline of(TablePair pair) {
        TableDefinition upstream = pair.upstream();
        TableDefinition downstream = pair.downstream();
        TableDefinition table = downstream != null ? downstream : upstream;
        // A sequence has one row, which each change replaces, so it needs neither a key nor transactions.
        boolean takesRows = table != null
                && table.kind() != TableKind.SEQUENCE
                && table.storage() != Engine.BLACKHOLE
                && table.storage() != Engine.FEDERATED;
        return new TableOutline(
                pair.source(),
                pair.target(),
                upstream == null ? null : upstream.engine(),
                downstream == null ? null : downstream.engine(),
                table != null && takesRows && table.identity().isEmpty(),
                upstream != null && lacksPrimaryKey(upstream),
                downstream != null && lacksPrimaryKey(downstream),
                table != null && takesRows && !table.transactional(),
                table != null && table.columns().stream().anyMatch(column -> column.type() == ColumnType.JSON),
                upstream == null ? 0 : InnoDbPages.leastRowBytes(upstream));
    }

    /** A server takes a unique key on whole, stored, NOT NULL columns for the primary key. */
    private static boolean lacksPrimaryKey(TableDefinition table) {
        return table.kind() != TableKind.SEQUENCE
                && table.uniqueKeys().stream()
                        .noneMatch(key -> key.name().equals("PRIMARY")
                                || (!key.prefixed()
                                        && !key.functional()
                                        && !key.hashed()
                                        && key.columns().stream()
                                                .map(table.columns()::get)
                                                .noneMatch(column -> column.nullable() || column.virtual())));
    }

    public boolean seenUpstream() {
        return upstreamEngine != null;
    }

    public boolean seenDownstream() {
        return downstreamEngine != null;
    }

    /** Whether the upstream shows the table, with such an engine. */
    public boolean isStoredUpstream(Predicate<Engine> wanted) {
        return upstreamEngine != null && wanted.test(Engine.named(upstreamEngine));
    }

    /** The targets that have a trait, in order. */
    public static Set<TableName> targetsWhere(List<TableOutline> tables, Predicate<TableOutline> trait) {
        return tables.stream().filter(trait).map(TableOutline::target).sorted().collect(toImmutableSet());
    }
}
