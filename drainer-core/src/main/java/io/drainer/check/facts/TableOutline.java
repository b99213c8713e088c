package io.drainer.check.facts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.drainer.catalog.TableDefinition;
import io.drainer.change.ColumnType;
import io.drainer.checkpoint.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the checks keep of a {@link TablePair}. The traits are those of the downstream's table, or else of the one that it
 * will get from the upstream; a table that neither side shows has none.
 */
public record TableOutline(
        TableName source,
        TableName target,
        boolean seenUpstream,
        boolean seenDownstream,
        boolean keyless,
        boolean nonTransactional,
        boolean hasJson) {

    static TableOutline of(TablePair pair) {
        TableDefinition table = pair.downstream() != null ? pair.downstream() : pair.upstream();
        return new TableOutline(
                pair.source(),
                pair.target(),
                pair.upstream() != null,
                pair.downstream() != null,
                table != null && table.identity().isEmpty(),
                table != null && !table.transactional(),
                table != null && table.columns().stream().anyMatch(column -> column.type() == ColumnType.JSON));
    }

    /** The targets that have a trait, in order. */
    public static Set<TableName> targetsWhere(List<TableOutline> tables, Predicate<TableOutline> trait) {
        return tables.stream().filter(trait).map(TableOutline::target).sorted().collect(toImmutableSet());
    }
}
