package io.drainer.mapping.ddl;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.ForeignKey;
import io.drainer.spi.TableLookup;
import io.drainer.state.Placement;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * What the applier knows of the downstream when a {@linkplain Deferred deferred} statement is due.
 *
 * @param claimName the downstream's rule for letter case. The two predicates expect names in that form.
 * @param claimed whether the table is this node's
 * @param copied whether the table was copied after the statement, and so has its effect already
 * @param dropped the tables that earlier statements of the transaction will drop. All are decided before the first runs.
 * @param canCopy whether the node is set up to copy tables
 * @param begun whether the statement may have run before a crash, in which case nothing was found against it then
 */
public record DownstreamState(
        Placement placement,
        TableLookup tables,
        UnaryOperator<TableName> claimName,
        Predicate<TableName> claimed,
        Predicate<TableName> copied,
        Set<TableName> dropped,
        boolean canCopy,
        boolean begun) {
    /** For a statement that is filtered on arrival, by the rules alone. */
    static final DownstreamState UNKNOWN = new DownstreamState(
            Placement.UNKNOWN, TableLookup.EMPTY, name -> name, name -> false, name -> false, Set.of(), false, false);

    boolean isKnown() {
        return !equals(UNKNOWN);
    }

    /** The foreign keys that lead to this downstream table from those that the node replicates. */
    List<ForeignKey> keysTo(TableName parent) {
        return tables.foreignKeys().stream()
                .filter(key -> key.parent().equals(claimName.apply(parent)) && claimed.test(key.child()))
                .filter(key ->
                        placement.renamedOut().values().stream().map(claimName).noneMatch(key.child()::equals))
                .toList();
    }
}
